"""Checks that `approvals/c3.json` approves the current content of the plan."""

import hashlib
from typing import Any, NamedTuple

from gate.extensions.plangate.model import APPROVAL, PLAN, AspectResult, Blocker, TaskDirectory
from gate.support import documents
from gate.support.errors import GateError

_REAPPROVAL_REMEDY = "Have the current plan approved, and commit the new `approvals/c3.json`."


class Approval(NamedTuple):
    exists: bool
    status: str | None
    result: AspectResult

    @property
    def is_valid(self) -> bool:
        return self.result.blocker is None


def is_model_approval(record: Any) -> bool:
    """Return whether model reviewers issued `record`. If so, its status key is `decision`."""
    return documents.get_mapping(record).get("approval_kind") == "c3-prime"


def read_approval(task: TaskDirectory) -> Approval:
    data = task.read(APPROVAL)

    def reject(message: str, status: str | None = None) -> Approval:
        blocker = Blocker(
            f"c3_status={status}", message, task.get_path(APPROVAL), _REAPPROVAL_REMEDY
        )
        return Approval(data is not None, status, blocker.to_result())

    if data is None:
        return reject(f"The plan was never approved: there is no `{APPROVAL}`.")
    try:
        record = documents.parse_document(data, APPROVAL)
    except GateError as error:
        return reject(f"The approval cannot be read: {error}")
    key, expected = "c3_status", "APPROVED"
    if is_model_approval(record):
        key, expected = "decision", "AUTO_APPROVED"
    status = documents.get_mapping(record).get(key)
    if not isinstance(status, str):
        return reject(f"The approval has no `{key}`.")
    if status != expected:
        return reject(f"The plan's approval is `{status}`, not `{expected}`.", status)
    return Approval(True, status, _check_approved_content(task, record))


def _check_approved_content(task: TaskDirectory, record: dict[str, Any]) -> AspectResult:
    if (approved_id := record.get("task_id", task.id)) != task.id:
        message = f"The approval is for `{approved_id}`, another task."
        return Blocker(
            "task_id mismatch", message, task.get_path(APPROVAL), _REAPPROVAL_REMEDY
        ).to_result()
    artifact_hashes = documents.get_mapping(record, "artifact_hashes")
    for name, approved_hash in [(PLAN, record.get("plan_hash")), *artifact_hashes.items()]:
        if blocker := _verify_hash(task, name, approved_hash):
            return blocker.to_result()
    if is_model_approval(record):
        return AspectResult("WARN", "Models approved this plan, and no person did.")
    return AspectResult("PASS", f"Approved, and `{PLAN}` is unchanged since.")


def _verify_hash(task: TaskDirectory, name: str, approved_hash: object) -> Blocker | None:
    if not approved_hash:
        message = "The approval has no `plan_hash`, so it is bound to no plan."
        return Blocker("plan_hash missing", message, task.get_path(APPROVAL), _REAPPROVAL_REMEDY)
    reason, path = "plan_hash mismatch", task.get_path(name)
    data = task.read(name) if name == PLAN or path in task.list_files() else None
    if data is None:
        return Blocker(reason, f"The approved `{name}` is missing.", path, "Restore it.")
    digest = hashlib.sha256(data).hexdigest()
    if approved_hash == f"sha256:{digest}":
        return None
    if str(approved_hash).rpartition(":")[2].strip().lower() == digest:
        message = f"The approval's hash of `{name}` is right, but not in PlanGate's form."
        return Blocker(reason, message, task.get_path(APPROVAL), f"Write it as `sha256:{digest}`.")
    if str(approved_hash).removeprefix("sha256:") in documents.calculate_line_ending_digests(data):
        message = f"The line ends of `{name}` changed after its approval, which breaks its hash."
        remedy = "Restore them, and keep git from converting them: `*.md -text` in .gitattributes."
        return Blocker(reason, message, path, remedy)
    message = f"`{name}` changed after its approval: its hash is now `sha256:{digest}`."
    return Blocker(reason, message, path, _REAPPROVAL_REMEDY)
