"""The table of changed functions, with what the tests ran and detected in each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from gate.model.result import CheckResult, FunctionEntry
from gate.support.formatting import format_code_list, format_count

EVIDENCE_HEADINGS = ("Changed code", "Statements run", "Faults detected")
_MAX_LISTED_NAMES = 3


class EvidenceRow(Struct, frozen=True):
    path: str
    function: FunctionEntry

    @property
    def risk(self) -> tuple[int, int]:
        """The number of statements that no test ran or checks, then the size of the change."""
        counts = self.function
        missed_count = counts["statements_changed"] - counts["statements_run"]
        undetected_count = counts["mutants_tried"] - counts["mutants_detected"]
        return missed_count + undetected_count, counts["statements_changed"]

    def format_counts(self) -> tuple[str, str]:
        counts = self.function
        detected = f"{counts['mutants_detected']} of {counts['mutants_tried']}"
        return (
            f"{counts['statements_run']} of {counts['statements_changed']}",
            detected if counts["mutants_tried"] else "none tried",
        )


def list_rows(result: CheckResult) -> list[EvidenceRow]:
    """Return the changed functions, riskiest first."""
    files = result["test_evidence"]["files"] if "test_evidence" in result else ()
    rows = (EvidenceRow(file["path"], function) for file in files for function in file["functions"])
    return sorted(rows, key=lambda row: row.risk, reverse=True)


def describe_unlisted_faults(rows: Sequence[EvidenceRow]) -> str:
    """Explain the undetected mutants in `rows` that no finding shows. It is empty without any."""
    counts = [row.function for row in rows]
    number = sum(
        c["mutants_tried"] - c["mutants_detected"] - c["mutants_surviving"] for c in counts
    )
    return (
        f"Not listed: {format_count(number, 'undetected fault')}. The gate lists at most three, "
        "and only those that it could confirm by running all of their tests."
        if number
        else ""
    )


def is_change_unexecuted(result: CheckResult) -> bool:
    """Return whether no test ran any changed statement, so that the tests are no evidence."""
    rows = list_rows(result)
    return bool(rows) and not any(row.function["statements_run"] for row in rows)


def describe_gaps(result: CheckResult) -> Iterator[str]:
    """Yield a sentence for each thing that was not measured."""
    if not (evidence := result.get("test_evidence")):
        return
    paths_by_reason = defaultdict(list)
    for file in evidence["files"]:
        if file["not_measured"]:
            paths_by_reason[file["not_measured"]].append(file["path"])
    for reason, paths in paths_by_reason.items():
        yield f"Coverage of {format_code_list(paths, _MAX_LISTED_NAMES)} not measured: {reason}."
    if error := evidence["mutation_not_measured"]:
        yield f"Fault detection not measured: {error}."
    elif evidence["sampled"]:
        yield "The change is large, so faults were tried in an even sample of its statements."
    yield from _describe_untried_functions(result, error)


def _describe_untried_functions(result: CheckResult, described_reason: str | None) -> Iterator[str]:
    """A row that shows no executed statement needs no explanation."""
    names_by_reason = defaultdict(list)
    for row in list_rows(result):
        reason = row.function.get("mutation_not_measured")
        is_described = bool(reason and described_reason and described_reason in reason)
        if reason and not is_described and row.function["statements_run"]:
            names_by_reason[reason].append(row.function["name"] or row.path)
    for reason, names in names_by_reason.items():
        yield f"No fault was tried in {format_code_list(names, _MAX_LISTED_NAMES)}: {reason}."
