"""Reads stored runs: the gate's results and ai-spec's run logs."""

import json
import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from gate.scoring.deltas import Scores, extract_scores, filter_numbers
from gate.support.documents import JSON_STRUCTURE_ERRORS, read_file
from gate.support.errors import GateError

_MAX_RESULT_BYTES = 256 * 1024 * 1024
_SKIPPED_DIRECTORIES = {".git", "node_modules"}
_AI_SPEC_KEYS = {
    "harness": "harnessScore",
    "compliance": "complianceScore",
    "coverage": "dslCoverageScore",
    "compile": "compileScore",
    "review": "reviewScore",
}


class RunRecord(NamedTuple):
    """The field names are the keys of `runs` in `gate trend --json`."""

    started_at: str
    """In UTC, so that it sorts as text."""
    run_id: str
    tool: str
    prompt_hash: str | None
    profile: str | None
    verdict: str | None
    scores: Scores
    rules: list[str]
    """The distinct ids of the rules with findings."""
    nothing_changed: bool = False
    review_failed: bool = False
    """The run has no Harness Score because its review failed."""

    def get_outcome(self) -> str | None:
        """Return the verdict, except that an empty change does not count as a pass."""
        return "no change" if self.nothing_changed and self.verdict == "pass" else self.verdict


def read_baseline(path: Path) -> Scores:
    """Return the scores of the `result.json` at `path`, or in the directory `path`."""
    file = path / "result.json" if path.is_dir() else path
    try:
        return extract_scores(json.loads(read_file(file, _MAX_RESULT_BYTES)))
    except JSON_STRUCTURE_ERRORS as error:
        raise GateError(f"{file} is not a result of `gate check --format json`.") from error


def read_history(paths: Iterable[Path]) -> tuple[list[RunRecord], list[str]]:
    """Return the runs, oldest first, and an error message for each unreadable file.

    A file in `paths` must contain a run. In a directory, other JSON files are ignored.
    """
    runs = []
    errors = []
    for path in paths:
        if not path.is_dir():
            if (run := _read_run(path)) is None:
                raise GateError(f"{path} is neither a result nor a scored ai-spec run log.")
            runs.append(run)
        for file in _walk_json_files(path):
            try:
                if run := _read_run(file):
                    runs.append(run)
            except GateError as error:
                errors.append(str(error))
    distinct_runs = {repr(run): run for run in runs}.values()  # a result can be downloaded twice
    return sorted(distinct_runs, key=lambda run: (run.started_at, run.run_id)), errors


def _walk_json_files(directory: Path) -> Iterator[Path]:
    for parent, subdirectories, names in os.walk(directory):
        subdirectories[:] = sorted(set(subdirectories) - _SKIPPED_DIRECTORIES)
        logs = {name for name in names if name.endswith(".json")}
        # Read ai-spec's `.jsonl` event log only if its `.json` is missing, as after a crash.
        logs |= {name for name in names if name.endswith(".jsonl") and name[:-1] not in logs}
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(logs)))


def _read_run(file: Path) -> RunRecord | None:
    data = read_file(file, _MAX_RESULT_BYTES)
    try:
        document = _replay_events(data) if file.suffix == ".jsonl" else json.loads(data)
        if isinstance(document, dict) and "total_score" in document:
            return _parse_result(document)
        if isinstance(document, dict) and document.get("harnessScore") is not None:
            return _parse_ai_spec_log(document)
    except json.JSONDecodeError as error:
        raise GateError(f"{file} is not JSON: {error}.") from error
    except JSON_STRUCTURE_ERRORS as error:
        raise GateError(f"{file} is malformed: {error!r}.") from error
    return None


def _parse_result(result: dict[str, Any]) -> RunRecord:
    run, harness = result["run"], result["harness"]
    nothing_changed = result.get("nothing_changed") is True
    return RunRecord(
        started_at=_convert_to_utc(run["started_at"]),
        run_id=str(run["run_id"]),
        tool="scoregate",
        prompt_hash=_parse_label(run.get("prompt_hash")),
        profile=_parse_label(run.get("profile")),
        verdict=_parse_label(result["verdict"]),
        scores=extract_scores(result),
        rules=sorted({str(f["rule"]) for f in result["findings"] if f["level"] != "note"}),
        nothing_changed=nothing_changed,
        review_failed="opinion" in harness and harness["score"] is None and not nothing_changed,
    )


def _parse_ai_spec_log(log: dict[str, Any]) -> RunRecord:
    evaluations = [e["data"] for e in log.get("entries", ()) if e["event"] == "self_eval:done"]
    values = {**evaluations[0], **log} if evaluations else log
    raw_scores = filter_numbers({name: values.get(key) for name, key in _AI_SPEC_KEYS.items()})
    return RunRecord(
        started_at=_convert_to_utc(log["startedAt"]),
        run_id=str(log["runId"]),
        tool="ai-spec",
        prompt_hash=_parse_label(log.get("promptHash")),
        profile=_parse_label(log.get("model")),
        verdict=None,
        scores=filter_numbers({name: round(score * 10, 1) for name, score in raw_scores.items()}),
        rules=[],
    )


def _replay_events(event_log: bytes) -> dict[str, Any]:
    """Rebuild an ai-spec run log from its JSON Lines event log."""
    log: dict[str, Any] = {"entries": []}
    for line in event_log.splitlines():
        try:
            event = json.loads(line)
        except ValueError:  # a crash truncates the last line
            continue
        match event:
            case {"type": "header" | "footer"}:
                log |= event
            case {"type": "meta", "key": str(key), "value": value}:
                log[key] = value
            case {"type": "entry"}:
                log["entries"].append(event)
    return log


def _convert_to_utc(timestamp: str) -> str:
    time = datetime.fromisoformat(timestamp)
    time = time.astimezone(UTC) if time.tzinfo else time
    return time.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _parse_label(value: Any) -> str | None:
    return str(value) if value else None
