"""Publish an outcome. A failure in one channel affects neither the verdict nor the others."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote

from gate.github import runner
from gate.github.annotations import build_check_run_annotations, write_log_annotations
from gate.github.client import ApiError, Client
from gate.github.comment import MAX_STORED_FINGERPRINTS, CommentState, CommentThread
from gate.github.event import CheckTarget, PullRequest
from gate.github.job import Job
from gate.github.outcome import RESULT_FILE, Outcome
from gate.reporters.labels import format_headline
from gate.reporters.markdown import MAX_COMMENT_BYTES, CommentContext, render_comment, render_error
from gate.scoring.deltas import calculate_deltas, extract_scores, filter_numbers
from gate.support.markup import format_code_span

_MAX_LINKED_PATH_LENGTH = 300


@dataclass(frozen=True)
class Publisher:
    job: Job
    client: Client
    target: CheckTarget | None
    """None if the gate failed before it determined the target."""
    outcome: Outcome

    def publish_outcome(self) -> None:
        # Start with what needs no network, because a cancelled job has only seconds left.
        self._write_annotations()
        with _warn_on_failure("The step's outputs"):
            self._set_outputs()
        if self.target and self.job.mode != "check":
            if pr := self.target.pr_to_comment_on:
                with _warn_on_failure("The comment", "pull-requests: write"):
                    self._post_comment(pr)
            with _warn_on_failure("The check run", "checks: write", is_optional=True):
                self._post_check_run(self.target.head)
        with _warn_on_failure("The job summary"):
            runner.append_summary(self._render_markdown(runner.MAX_SUMMARY_BYTES))

    def _write_annotations(self) -> None:
        if not (result := self.outcome.result):
            runner.write_annotation("error", self.outcome.error, title="Scoregate could not judge")
        elif self.job.mode != "publish":
            write_log_annotations(result["findings"])
        if self.outcome.is_approved is False:
            message = "A maintainer must approve this commit."
            runner.write_annotation("error", message, title="Scoregate")

    def _set_outputs(self) -> None:
        outputs = {"verdict": "error", "score": "", "result": ""}
        if result := self.outcome.result:
            outputs["verdict"] = result["verdict"]
            outputs["result"] = str(self.job.output_directory / RESULT_FILE)
            if result["total_score"] is not None:
                outputs["score"] = f"{result['total_score']:.1f}"
        runner.set_outputs(outputs)

    def _post_comment(self, pr: PullRequest) -> None:
        thread, key = CommentThread(self.client, pr), self.job.comment_key
        previous = thread.find_state(key)
        previous_scores = filter_numbers(previous.scores) if previous else {}
        state = CommentState(key, pr.head, previous_scores)
        if result := self.outcome.result:
            result["run"]["deltas"] = calculate_deltas(previous_scores, extract_scores(result))
            state = CommentState(
                key,
                pr.head,
                extract_scores(result),
                open=[f["fingerprint"] for f in result["findings"][:MAX_STORED_FINGERPRINTS]],
                waived=[w["fingerprint"] for w in result["waivers"][:MAX_STORED_FINGERPRINTS]],
                approved=self.outcome.is_approved,
            )
        text = self._render_markdown(MAX_COMMENT_BYTES - len(state.encode()))
        if not thread.upsert_comment(state, text):
            runner.log_text("The pull request has a newer commit, so the comment was not updated.")

    def _post_check_run(self, head: str) -> None:
        """Create a check run, which replaces an earlier one with the same name."""
        result = self.outcome.result
        # A push's verdict covers only that push, so it must not replace a pull request's.
        event_suffix = "push" if self.job.event_name == "push" else ""
        # GitHub treats `neutral` as passing.
        failure_conclusion = "failure" if self.job.is_enforced else "neutral"
        body = {
            "name": " / ".join(
                filter(None, ("Scoregate", self.job.get_input("name"), event_suffix))
            ),
            "head_sha": head,
            "conclusion": "success" if self.outcome.is_success else failure_conclusion,
            "output": {
                "title": format_headline(result) if result else "Could not judge",
                "summary": self._render_markdown(MAX_COMMENT_BYTES),
                "annotations": build_check_run_annotations(result["findings"] if result else ()),
            },
        }
        self.client.write("POST", "check-runs", body)

    def _render_markdown(self, max_bytes: int) -> str:
        target, outcome = self.target, self.outcome
        approval_statuses = {
            None: "",
            False: "**The check fails until a maintainer approves this commit.**",
            True: f"Approved by {format_code_span(outcome.approver or '')}.",
        }
        context = CommentContext(
            build_file_url=self._build_file_url,
            commit=target.head if target else None,
            run_url=self.job.run_url,
            approval_status=approval_statuses[outcome.is_approved],
            accepts_waivers=bool(target and target.pr),
        )
        if outcome.result:
            return render_comment(outcome.result, context, max_bytes)
        return render_error(outcome.error, context)

    def _build_file_url(self, path: str, line: int | None) -> str | None:
        target, repository_url = self.target, self.job.repository_url
        if not target or len(path) > _MAX_LINKED_PATH_LENGTH or ".." in path.split("/"):
            return None
        if target.pr and not line:  # the diff view also shows deleted files
            anchor = hashlib.sha256(path.encode()).hexdigest()
            return f"{repository_url}/pull/{target.pr.number}/files#diff-{anchor}"
        line_suffix = f"?plain=1#L{line}" if line else ""
        return f"{repository_url}/blob/{target.head}/{quote(path)}{line_suffix}"


@contextmanager
def _warn_on_failure(
    channel: str, permission: str = "", *, is_optional: bool = False
) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        message = f"{channel} was not posted. {error.format_with_hint(permission)}"
        if is_optional and error.is_denied:
            runner.log_text(message)
        else:
            hint = " A fork's token never has it: post with `mode: publish` under `workflow_run`."
            runner.write_annotation("warning", message + (hint if error.status == 403 else ""))
    except Exception as error:
        runner.write_annotation("warning", f"{channel} could not be written. {error}")
