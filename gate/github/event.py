"""Determine which commit and pull request a workflow event refers to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gate.github.client import ApiError, Client
from gate.github.job import Job
from gate.support.documents import get_mapping
from gate.support.errors import GateError

type Payload = Mapping[str, Any]

_QUEUE_BRANCH = re.compile(r"gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+$")
_CONCLUSIONS_WITHOUT_RESULT = ("action_required", "cancelled", "skipped", "stale")


@dataclass(frozen=True)
class PullRequest:
    number: int
    author: str
    is_opened_by_bot: bool
    opened_at: str
    body: str
    head: str
    base_name: str
    base_at_last_push: str
    """The base commit when the head was last pushed. The test merge's base can be newer."""
    is_fork: bool
    is_stacked: bool
    is_merged: bool

    @classmethod
    def from_payload(cls, payload: Payload) -> PullRequest:
        head, base = payload["head"], payload["base"]
        return cls(
            number=payload["number"],
            author=get_login(payload),
            is_opened_by_bot=get_mapping(payload, "user").get("type") == "Bot",
            opened_at=payload.get("created_at", ""),
            body=get_body(payload),
            head=head["sha"],
            base_name=_to_remote_branch(base.get("ref")) or base["sha"],
            base_at_last_push=base["sha"],
            is_fork=_get_repository_name(head) != _get_repository_name(base),
            is_stacked=bool(payload.get("stack")),
            is_merged=bool(payload.get("merged_at")),
        )

    @classmethod
    def fetch(cls, client: Client, number: int) -> PullRequest:
        return cls.from_payload(client.get(f"pulls/{number}"))


@dataclass(frozen=True, kw_only=True)
class CheckTarget:
    head: str
    """The commit that the verdict is posted on."""
    base_name: str
    base: str | None = None
    """The base commit, if the event names a reliable one."""
    pr: PullRequest | None = None
    notices: tuple[str, ...] = ()

    @property
    def pr_to_comment_on(self) -> PullRequest | None:
        """In a merge queue, the pull request provides the task and waivers but gets no comment."""
        return None if self.base else self.pr


def get_login(payload: Payload) -> str:
    """Return the author's login, which is empty for a deleted account."""
    return str(get_mapping(payload, "user").get("login", ""))


def get_body(payload: Payload) -> str:
    return str(payload.get("body") or "").replace("\r\n", "\n")


def is_unedited(payload: Payload) -> bool:
    """`payload` must be an issue or a comment: a review has no such timestamps."""
    return payload.get("updated_at") == payload.get("created_at")


def has_ended_without_result(run: Payload) -> bool:
    """A workflow run is also `completed` if it was cancelled or awaits approval."""
    return run.get("conclusion") in _CONCLUSIONS_WITHOUT_RESULT


def find_target(job: Job, client: Client) -> CheckTarget | None:
    """Return None for a deleted branch, a tag, a plain issue, or a superseded or cancelled run."""
    event = job.event
    match job.event_name:
        case "merge_group":
            return _find_merge_group_target(client, event["merge_group"])
        case "push":
            return _find_push_target(event)
        case "workflow_run":
            return _find_workflow_run_target(client, event["workflow_run"])
        case "issue_comment":
            if "pull_request" not in event["issue"]:
                return None
            return _create_target(PullRequest.fetch(client, event["issue"]["number"]))
        case _ if "pull_request" in event:
            return _find_pr_target(client, PullRequest.from_payload(event["pull_request"]))
    raise GateError(
        f"A `{job.event_name}` event has no change to check. "
        "Run the gate on `pull_request`, `merge_group` or `push`."
    )


def _get_repository_name(branch: Payload) -> str | None:
    """Return None if the fork was deleted."""
    return get_mapping(branch, "repo").get("full_name")


def _to_remote_branch(ref: str | None) -> str | None:
    return ref and f"origin/{ref.removeprefix('refs/heads/')}"


def _create_target(pr: PullRequest, *notices: str) -> CheckTarget:
    return CheckTarget(head=pr.head, base_name=pr.base_name, pr=pr, notices=notices)


def _find_pr_target(client: Client, pr: PullRequest) -> CheckTarget:
    """Fetch the current description and base, because a re-run receives the original event."""
    try:
        return _create_target(replace(PullRequest.fetch(client, pr.number), head=pr.head))
    except ApiError as error:
        reason = error.format_with_hint("pull-requests: read")
        notice = f"The description and base branch are from the event and may be stale. {reason}"
        return _create_target(pr, notice)


def _find_merge_group_target(client: Client, group: Payload) -> CheckTarget:
    match = _QUEUE_BRANCH.search(group.get("head_ref", ""))
    try:
        pr = PullRequest.fetch(client, int(match[1])) if match else None
    except ApiError as error:
        reason = error.format_with_hint("pull-requests: read")
        raise GateError(f"Cannot read the queued pull request. {reason}") from error
    base = group["base_sha"]
    base_name = _to_remote_branch(group.get("base_ref")) or base
    return CheckTarget(head=group["head_sha"], base_name=base_name, base=base, pr=pr)


def _find_push_target(event: Payload) -> CheckTarget | None:
    before, after, ref = event["before"], event["after"], event.get("ref", "")
    is_created, is_deleted = not before.strip("0"), not after.strip("0")
    if is_deleted or ref.startswith("refs/tags/"):
        return None
    default_branch = _to_remote_branch(event.get("repository", {}).get("default_branch"))
    # After a rebase, a diff against the old tip would include the default branch's new commits.
    if (
        default_branch
        and default_branch != _to_remote_branch(ref)
        and (is_created or event.get("forced"))
    ):
        return CheckTarget(head=after, base_name=default_branch)
    return None if is_created else CheckTarget(head=after, base_name=before[:12], base=before)


def _find_workflow_run_target(client: Client, run: Payload) -> CheckTarget | None:
    """Query the API: the event lists no pull request for a fork, and an artifact is untrusted."""
    if not run["event"].startswith("pull_request"):
        return None
    if run["event"] == "pull_request_review":
        # GitHub does not document which repository such a run names, nor which of these commits.
        open_prs = client.paginate("pulls", state="open", sort="updated", direction="desc")
        matches = (
            pr
            for pr in open_prs
            if run["head_sha"] in (pr["head"]["sha"], pr.get("merge_commit_sha"))
        )
    elif has_ended_without_result(run):
        return None
    else:
        source = run["head_repository"]["full_name"]
        branch = f"{source.partition('/')[0]}:{run['head_branch']}"
        branch_prs = client.paginate("pulls", state="open", head=branch)
        matches = (
            pr
            for pr in branch_prs
            if (_get_repository_name(pr["head"]), pr["head"]["sha"]) == (source, run["head_sha"])
        )
    payload = next(matches, None)
    return _create_target(PullRequest.from_payload(payload)) if payload else None
