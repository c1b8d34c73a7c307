"""Decides whether an agent may stop, in the hook protocols of Claude Code, Codex and Cursor."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from gate.model.findings import Level
from gate.model.result import CheckResult
from gate.support.cache import Cache, calculate_digest
from gate.support.errors import GateError

MAX_BLOCKED_STOPS = 3
"""The limit for one prompt of the user."""

_INSTRUCTION = (
    "Scoregate does not pass this change. Fix the cause of each finding, without weakening a test "
    "or a check. If one needs a person's decision, leave it and tell the user."
)


class StopEvent(msgspec.Struct, frozen=True):
    """The hook's input. Cursor sends its own fields, also to a hook in `.claude/settings.json`."""

    session_id: str | None = None
    stop_hook_active: bool | None = None
    conversation_id: str | None = None
    loop_count: int | None = None
    status: str | None = None

    @classmethod
    def parse(cls, data: bytes) -> StopEvent:
        try:
            event = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=cls)
        except msgspec.DecodeError as error:
            raise GateError(f"Standard input is not a stop hook's event: {error}.") from error
        if event.stop_hook_active is None and not event.is_from_cursor:
            raise GateError("The event has neither `stop_hook_active` nor `loop_count`.")
        return event

    @property
    def is_from_cursor(self) -> bool:
        return self.loop_count is not None

    @property
    def is_first_stop(self) -> bool:
        """Whether the turn started with the user's prompt, and not with a hook's feedback."""
        return not (self.stop_hook_active or self.loop_count)

    @property
    def is_interrupted(self) -> bool:
        return self.status in ("aborted", "error")


class Feedback(NamedTuple):
    report: str
    problems: Mapping[str, bool]
    """For the id of each problem that prevents a pass, whether it blocks the merge."""
    next_goal: str = ""
    """The surviving mutants, which `report` also lists. They never block a stop."""

    @classmethod
    def from_result(cls, result: CheckResult, report: str, next_goal: str) -> Feedback:
        problems = {
            finding["fingerprint"]: finding["level"] == Level.BLOCK
            for finding in result["findings"]
            if finding["level"] in (Level.BLOCK, Level.REVIEW)
        }
        if not problems and result["verdict"] != "pass":
            problems = {"low-total": result["verdict"] == "fail"}
        return cls(report, problems, next_goal)

    @classmethod
    def from_error(cls, message: str) -> Feedback:
        return cls(f"Could not judge: {message}", {"error": False})


class _SessionState(msgspec.Struct, frozen=True):
    blocked_count: int = 0
    reported_ids: frozenset[str] = frozenset()


def respond_to_stop(event: StopEvent, feedback: Feedback) -> dict[str, Any]:
    """Return the hook's output. Its exit code must be 0."""
    if _record_stop(event, feedback.problems):
        message = f"{_INSTRUCTION}\n\n{feedback.report}"
        if event.is_from_cursor:
            return {"followup_message": message}
        return {"decision": "block", "reason": message}
    if event.is_from_cursor:
        return {}  # its only output continues the turn
    if feedback.problems:
        return {"systemMessage": "Scoregate does not pass this change. Run `gate check`."}
    if feedback.next_goal:
        return {"systemMessage": f"Scoregate passes this change.\n\n{feedback.next_goal}"}
    return {}


def _record_stop(event: StopEvent, problems: Mapping[str, bool]) -> bool:
    """Return whether to block the stop, which requires a problem that is new to the agent."""
    cache = Cache("stop-hook", _SessionState)
    key = calculate_digest(event.session_id, event.conversation_id)
    state = cache.get(key) or _SessionState()
    new_ids = problems.keys() - state.reported_ids
    if event.is_first_stop:
        new_ids |= {problem_id for problem_id, is_blocker in problems.items() if is_blocker}
    blocked_count = 0 if event.is_first_stop else state.blocked_count
    if blocked_count >= MAX_BLOCKED_STOPS:
        return False
    state = _SessionState(blocked_count + bool(new_ids), frozenset(problems))
    cache.put(key, state)
    # With a read-only cache, every problem would stay new and the agent would never stop.
    return bool(new_ids) and (event.is_first_stop or cache.get(key) == state)
