"""Checks the aspects that can block a task's release, for both `gate eval` and `gate check`."""

from typing import NamedTuple

from gate.extensions.plangate.approval import Approval, read_approval
from gate.extensions.plangate.compliance import Compliance, check_compliance, validate_json_files
from gate.extensions.plangate.handoff import Handoff, check_sections, read_handoff
from gate.extensions.plangate.model import AspectResult, Blocker, TaskDirectory
from gate.extensions.plangate.stated_totals import check_stated_totals
from gate.model.tree import FileReader

_NO_DIFF = AspectResult("n/a", "There is no diff to judge. Name the base with `--base`.")


class Release(NamedTuple):
    task: TaskDirectory
    handoff: Handoff
    approval: Approval
    compliance: Compliance
    results: dict[str, AspectResult]
    """By the aspect's key in `eval-result.json`, in the order in which blockers are listed."""

    def list_blockers(self) -> list[tuple[str, Blocker]]:
        """Pair each blocker with its aspect. PlanGate reports schema errors as format errors."""
        return [
            ("format_adherence" if aspect == "schema_compliance" else aspect, result.blocker)
            for aspect, result in self.results.items()
            if result.blocker
        ]

    def with_scope(self, scope: AspectResult) -> Release:
        return self._replace(results=self.results | {"scope_discipline": scope})


def assess_release(task: TaskDirectory, schema_files: FileReader) -> Release:
    handoff, approval = read_handoff(task), read_approval(task)
    compliance = validate_json_files(task, schema_files)
    results = {
        "approval_discipline": approval.result,
        "format_adherence": check_sections(handoff),
        "schema_compliance": check_compliance(compliance),
        "scope_discipline": _NO_DIFF,
        "verification_honesty": check_stated_totals(handoff),
    }
    return Release(task, handoff, approval, compliance, results)
