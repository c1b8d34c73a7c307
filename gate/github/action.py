"""Run one step of the action: check the event's target, then save and publish the outcome."""

import os
from contextlib import chdir
from pathlib import Path

from gate.git.history import History
from gate.git.repository import open_repository
from gate.github import runner
from gate.github.checkout import find_base_and_head, map_result_to_head
from gate.github.client import ApiError, Client
from gate.github.decisions import find_approver, load_waivers
from gate.github.event import CheckTarget, find_target
from gate.github.issues import load_closing_issues
from gate.github.job import Job
from gate.github.outcome import ERROR_FILE, RESULT_FILE, Outcome, load_result, save_files
from gate.github.permissions import PermissionChecker
from gate.github.publish import Publisher
from gate.github.recheck import rerun_if_outdated
from gate.github.shared_policy import create_policy_reader
from gate.model.findings import Waiver
from gate.model.policy import Policy
from gate.model.request import CheckRequest
from gate.model.result import CheckResult
from gate.pipeline import run_check
from gate.reporters import FORMATS, render_files, render_result
from gate.support.errors import GateError, describe_error


def run_action(job: Job, *, in_container: bool) -> Outcome | None:
    """Return the published outcome, or None if this step has no verdict to give."""
    client, mode = job.create_client(), job.mode
    if mode == "recheck":
        _run_recheck(job, client)
        return None
    target = None
    try:
        if not (target := _find_open_target(job, client)):
            runner.log_text("This event has no open pull request or new commit to check.")
            return None
        outcome = _Evaluator(job, client, target, in_container).evaluate_target()
    except KeyboardInterrupt:
        outcome = Outcome(error="The run was cancelled.")
    except Exception as error:  # publish any error, so that it replaces an earlier pass
        outcome = Outcome(error=runner.sanitize(describe_error(error, os.environ)))
    if mode != "publish" and not outcome.result:
        _save_or_warn(job, {ERROR_FILE: outcome.error})
    Publisher(job, client, target, outcome).publish_outcome()
    return outcome


def _find_open_target(job: Job, client: Client) -> CheckTarget | None:
    """Return None for a merged pull request, whose description can still be edited."""
    target = find_target(job, client)
    if not (target and target.pr_to_comment_on and target.pr_to_comment_on.is_merged):
        return target
    # Auto-merge can finish between the job that checks and the job that publishes.
    has_result = job.mode == "publish" and (job.output_directory / RESULT_FILE).exists()
    return target if has_result else None


class _Evaluator:
    def __init__(self, job: Job, client: Client, target: CheckTarget, in_container: bool) -> None:
        self._job = job
        self._client = client
        self._target = target
        self._in_container = in_container
        self._permissions = PermissionChecker(client)
        self._notices = list(target.notices)
        self._waivers: list[Waiver] = []

    def evaluate_target(self) -> Outcome:
        if self._job.mode == "publish":
            result = load_result(self._job.output_directory, self._target)
        else:
            result = self._check_and_save()
            runner.log_text(render_result(result, "text"))
        pr, is_borderline = self._target.pr, result["verdict"] == "borderline"
        if not (pr and is_borderline and result["policy"]["borderline"] == "approve"):
            return Outcome(result)
        try:
            approver = find_approver(self._client, self._permissions, pr)
        except ApiError as error:
            approver = None
            result["notices"].append(runner.sanitize(f"Approvals could not be read. {error}"))
        return Outcome(result, needs_approval=True, approver=approver)

    def _check_and_save(self) -> CheckResult:
        job, target = self._job, self._target
        if not (job.checkout / ".git").exists():
            raise GateError(
                f"There is no checkout in {job.checkout}. Put `actions/checkout` before the gate. "
                "If that step has a `path`, give the gate the same `path`."
            )
        with (
            runner.disable_workflow_commands(),
            chdir(job.checkout),
            open_repository(Path.cwd()) as repository,
        ):
            history = History(repository, job.create_fetch_env())
            base, head = find_base_and_head(history, target, is_checked_out=not job.is_privileged)
            result = run_check(self._create_request(repository.root, base, head))
            # Code scanning expects the line numbers of the commit that is checked out.
            sarif = render_result(result, "sarif")
            map_result_to_head(repository, history, result, target.head)
        notices = [*self._notices, *_describe_unused_waivers(self._waivers, result)]
        result["notices"] += map(runner.sanitize, notices)
        _save_or_warn(job, render_files(result) | {FORMATS["sarif"].file_name: sarif})
        return result

    def _create_request(self, root: Path, base: str, head: str) -> CheckRequest:
        job, pr = self._job, self._target.pr
        issues, notices = (
            load_closing_issues(self._client, self._permissions, pr) if pr else ((), ())
        )
        self._notices += notices
        policy_name = policy_file = None
        if policy := job.get_input("policy"):
            # Do not resolve symlinks: one could make a file of the pull request look external.
            path = Path(os.path.normpath(root / policy))
            if path.is_relative_to(root):
                policy_name = path.relative_to(root).as_posix()
            else:
                policy_file = path
        skip_reason = f"no command runs under `{job.event_name}`, which has access to secrets"
        return CheckRequest(
            directory=root,
            base=base,
            base_name=self._target.base_name,
            head=head,
            fetch_env=job.create_fetch_env(),
            policy_name=policy_name,
            policy_file=policy_file,
            read_remote_policy=create_policy_reader(
                job.api_url,
                job.get_input("policy-token") or job.get_input("github-token"),
                token_source="the input `policy-token`",
            ),
            task=job.get_path_input("task"),
            description=pr.body if pr else "",
            issues=issues,
            load_waivers=self._load_waivers,
            skip_reason=skip_reason if job.is_privileged else None,
            in_workflow=True,
            in_container=self._in_container,
            prompt=job.get_path_input("prompt"),
            profile=job.get_input("profile") or None,
            model_key=job.get_input("model-key") or None,
            session_log=job.get_path_input("session-log"),
        )

    def _load_waivers(self, policy: Policy) -> list[Waiver]:
        if pr := self._target.pr:
            self._waivers, notices = load_waivers(
                self._client, self._permissions, pr, self_waive=policy.self_waive
            )
            self._notices += notices
        return self._waivers


def _run_recheck(job: Job, client: Client) -> None:
    target = _find_open_target(job, client)
    workflow = job.get_input("workflow") or "gate.yml"
    if target and target.pr and (run_id := rerun_if_outdated(client, target.pr, workflow)):
        runner.set_outputs({"run-id": str(run_id)})


def _describe_unused_waivers(waivers: list[Waiver], result: CheckResult) -> list[str]:
    """Return a notice for each waiver that matches no finding, unless the verdict is `pass`."""
    applied = {waiver["fingerprint"] for waiver in result["waivers"]}
    return [
        f"The waiver of `{waiver.fingerprint}` by `{waiver.by}` matches no finding. "
        "A waiver expires when the code that it covers changes."
        for waiver in waivers
        if waiver.fingerprint not in applied and result["verdict"] != "pass"
    ]


def _save_or_warn(job: Job, files: dict[str, str]) -> None:
    try:
        save_files(job.output_directory, files)
    except (GateError, OSError) as error:
        runner.write_annotation("warning", f"The result was not saved. {error}")
