"""The outcome of a run, and the output directory that transfers it between jobs."""

import json
from pathlib import Path
from typing import NamedTuple

from gate.github.event import CheckTarget
from gate.model.result import CheckResult
from gate.reporters import FORMATS
from gate.scoring.scores import calculate_total_score, decide_verdict
from gate.support import schema
from gate.support.documents import read_file
from gate.support.errors import GateError

MAX_RESULT_BYTES = 64 * 1024 * 1024
RESULT_FILE = FORMATS["json"].file_name
ERROR_FILE = "error.txt"


class Outcome(NamedTuple):
    result: CheckResult | None = None
    error: str = ""
    """The reason why `result` is None."""
    needs_approval: bool = False
    approver: str | None = None

    @property
    def is_success(self) -> bool:
        return bool(self.result and self.result["status"] and self.is_approved is not False)

    @property
    def is_approved(self) -> bool | None:
        return bool(self.approver) if self.needs_approval else None


def save_files(directory: Path, files: dict[str, str]) -> None:
    """Replace an earlier outcome, without following symlinks that the pull request created."""
    for path in (*reversed(directory.parents), directory):
        if path.is_symlink() and not path.is_absolute():
            raise GateError(f"`{path}` is a symlink, so the result cannot be written there.")
    if not directory.exists():
        directory.mkdir(parents=True)
        (directory / ".gitignore").write_text("*\n")  # keeps the checkout clean for later steps
    for name in (*(output.file_name for output in FORMATS.values()), ERROR_FILE):
        (directory / name).unlink(missing_ok=True)
    for name, content in files.items():
        (directory / name).write_text(content, "utf-8", "backslashreplace")


def load_result(directory: Path, target: CheckTarget) -> CheckResult:
    """Read and validate a result. It is untrusted: its job ran the pull request's code."""
    if (directory / ERROR_FILE).exists():
        raise GateError(read_file(directory / ERROR_FILE).decode(errors="replace"))
    path = directory / RESULT_FILE
    if not path.exists():
        raise GateError("The job that runs the gate produced no result. See its log.")
    try:
        result: CheckResult = json.loads(read_file(path, MAX_RESULT_BYTES))
        # `loads` accepts NaN, infinity and lone surrogates. This rejects them.
        json.dumps(result, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise GateError(f"{path} is not a result: {error}") from error
    schema.validate(result, "result", str(path))
    run, policy = result["run"], result["policy"]
    if (run["head"], run["base_name"]) != (target.head, target.base_name):
        raise GateError(f"{path} is not for {target.head[:7]} against {target.base_name}.")
    total = calculate_total_score(result["dimensions"])
    verdict = decide_verdict(result["findings"], total, policy["pass_at"], policy["fail_under"])
    stated = (result["total_score"], result["verdict"], result["status"])
    if stated != (total, verdict, verdict != "fail"):
        raise GateError(f"{path} states a verdict that does not follow from its findings.")
    run.pop("deltas", None)
    return result
