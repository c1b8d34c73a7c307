"""Apply a waiver or an approval without a push, by re-running the gate's workflow."""

import time
from urllib.parse import quote

from gate.github import runner
from gate.github.client import ApiError, Client
from gate.github.comment import CommentThread
from gate.github.decisions import find_approver, load_waivers
from gate.github.event import Payload, PullRequest, has_ended_without_result
from gate.github.permissions import PermissionChecker
from gate.support.errors import GateError

_POLL_SECONDS = 20
_ACTIVE_RUN_TIMEOUT_SECONDS = 2 * 60
_RERUN_TIMEOUT_SECONDS = 60 * 60


def rerun_if_outdated(client: Client, pr: PullRequest, workflow: str) -> int | None:
    """Re-run `workflow` if a waiver or an approval changes the result for `pr`.

    For a fork, wait for the re-run and return its id, so that the caller can post its result: a
    fork's run cannot comment, and GitHub may send no `workflow_run` event for a re-run.
    """
    if not _is_result_outdated(client, pr):
        return None
    try:
        run = _rerun_latest(client, pr, workflow)
    except ApiError as error:
        reason = error.format_with_hint("actions: write")
        raise GateError(f"Cannot re-run {workflow}. {reason} Re-run it manually.") from error
    if not (run and pr.is_fork):
        return None
    rerun = _wait_for_run(client, run["id"], run["run_attempt"] + 1, _RERUN_TIMEOUT_SECONDS)
    if not rerun:
        raise GateError(f"{run['html_url']} has not finished, so the comment is out of date.")
    if has_ended_without_result(rerun):
        message = f"{run['html_url']} ended as `{rerun['conclusion']}`. Approve or re-run it."
        runner.write_annotation("warning", message)
        return None
    return int(run["id"]) if PullRequest.fetch(client, pr.number).head == pr.head else None


def _is_result_outdated(client: Client, pr: PullRequest) -> bool:
    """Return whether the current waivers or approval differ from those in the comment's state."""
    permissions = PermissionChecker(client)
    # The re-run loads the policy, and decides whether the author's waivers are valid.
    waivers, notices = load_waivers(client, permissions, pr, self_waive=True)
    fingerprints = {waiver.fingerprint for waiver in waivers}
    is_approved = find_approver(client, permissions, pr) is not None
    states = [s for s in CommentThread(client, pr).fetch_states().values() if s.head == pr.head]
    if states:
        is_outdated = any(
            not fingerprints.isdisjoint(state.open)
            or not fingerprints.issuperset(state.waived)
            or state.approved not in (None, is_approved)
            for state in states
        )
    else:
        is_outdated = bool(fingerprints) or is_approved
    if not is_outdated:
        runner.log_text("\n".join(["No waiver or approval changes the result.", *notices]))
    return is_outdated


def _rerun_latest(client: Client, pr: PullRequest, workflow: str) -> Payload | None:
    response = client.get(f"actions/workflows/{quote(workflow)}/runs", head_sha=pr.head)
    runs = (run for run in response["workflow_runs"] if run["event"].startswith("pull_request"))
    run: Payload | None = max(runs, key=lambda run: run["id"], default=None)
    if run is None:
        runner.log_text(f"{workflow} has not run on {pr.head[:7]} yet.")
        return None
    if run["conclusion"] == "action_required":  # a re-run could bypass that approval
        runner.log_text(f"{run['html_url']} starts when a maintainer approves the workflow run.")
        return None
    # A run that is about to finish may have read the waivers and approvals before this event.
    if not _wait_for_run(client, run["id"], run["run_attempt"], _ACTIVE_RUN_TIMEOUT_SECONDS):
        runner.log_text(f"{workflow} is still running. It reads decisions after its commands.")
        return None
    client.write("POST", f"actions/runs/{run['id']}/rerun", {}, idempotent=False)
    runner.log_text(f"Started a re-run of {run['html_url']}.")
    return run


def _wait_for_run(
    client: Client, run_id: int, attempt: int, timeout_seconds: int
) -> Payload | None:
    """Return the run, or None if `attempt` does not complete within `timeout_seconds`."""
    for _ in range(timeout_seconds // _POLL_SECONDS):
        run: Payload = client.get(f"actions/runs/{run_id}")
        if run["status"] == "completed" and run["run_attempt"] >= attempt:
            return run
        time.sleep(_POLL_SECONDS)
    return None
