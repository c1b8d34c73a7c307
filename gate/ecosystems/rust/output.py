"""Cargo's output, as the shim logs it: JSON messages, then text."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from gate.model.runs import Diagnostic
from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import OutputDialect

type CargoMessage = dict[str, Any]

OUTPUT_DIALECT = OutputDialect(
    missing_tool_patterns=(
        r"error: no such command: `(.+)`",
        r"error: '(cargo-\w+)' is not installed .*",
    ),
    trailer_patterns=(r"help:",),
)


def read_cargo_log(log: Path) -> tuple[list[CargoMessage], list[str]]:
    """Return Cargo's JSON messages up to `build-finished`, and all other lines of `log`."""
    messages, lines, is_building = [], [], True
    for line in log.read_text("utf-8", errors="replace").split("\n"):
        if is_building and line.startswith('{"reason":') and line.endswith("}"):
            with suppress(ValueError):
                messages.append(json.loads(line))
                is_building = messages[-1]["reason"] != "build-finished"
        else:
            lines.append(re.sub(r"\x1b\[[0-9;]*m|\x1b\(B", "", line))
    return messages, lines


def filter_compiler_messages(messages: Iterable[CargoMessage], *levels: str) -> list[CargoMessage]:
    return [
        entry
        for entry in messages
        if entry["reason"] == "compiler-message"
        and entry["message"]["level"] in levels
        and not re.match(r"aborting due to|\d+ warnings? emitted", entry["message"]["message"])
    ]


def parse_compiler_message(entry: CargoMessage, paths: PathResolver) -> Diagnostic:
    message = entry["message"]
    code = (message.get("code") or {}).get("code", "")
    span = next((span for span in message["spans"] if span["is_primary"]), None)
    if not span:
        return Diagnostic(None, None, code, message["message"])
    while span.get("expansion") and PurePath(span["file_name"]).is_absolute():
        span = span["expansion"]["span"]  # From another crate's macro to its call site.
    # Paths are relative to the Cargo workspace, which is an ancestor of the package.
    ancestors = map(str, PurePath(entry["manifest_path"]).parents)
    path = paths.resolve(span["file_name"], *filter(paths.get_relative_path, ancestors))
    return Diagnostic(path, span["line_start"] if path else None, code, message["message"])
