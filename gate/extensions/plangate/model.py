"""A task's directory, and the result of checking one aspect of the task."""

from typing import Literal, NamedTuple

from gate.model.tree import FileReader
from gate.support import documents

WORKING_DIRECTORY = "docs/working"
AUDIT_DIRECTORY = f"{WORKING_DIRECTORY}/_audit"
TASK_ID_PATTERN = r"TASK-[0-9A-Za-z]+"
HANDOFF, PLAN, BRIEF, APPROVAL = "handoff.md", "plan.md", "pbi-input.md", "approvals/c3.json"

Decision = Literal["PASS", "WARN", "FAIL", "n/a"]


class TaskDirectory(NamedTuple):
    files: FileReader
    path: str

    @property
    def id(self) -> str:
        return self.path.rpartition("/")[2]

    def exists(self) -> bool:
        return any(self.read(name) is not None for name in (BRIEF, PLAN, HANDOFF, APPROVAL))

    def get_path(self, name: str) -> str:
        return f"{self.path}/{name}"

    def list_files(self) -> list[str]:
        return self.files.list_files(self.path)

    def read(self, name: str) -> bytes | None:
        return self.files.read(self.get_path(name))

    def read_text(self, name: str) -> str:
        return documents.decode_text(self.read(name) or b"", self.get_path(name))


class Blocker(NamedTuple):
    """The field names are keys in `eval-result.json`."""

    reason: str
    """Uses PlanGate's wording, because users' scripts match this text."""
    message: str
    path: str
    remedy: str

    def to_result(self, decision: Decision = "FAIL") -> AspectResult:
        return AspectResult(decision, self.message, self)


class AspectResult(NamedTuple):
    decision: Decision
    evidence: str
    blocker: Blocker | None = None
