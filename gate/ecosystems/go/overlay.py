"""Builds the overlay through which `go test` compiles probes without any edit to the checkout."""

import json
import posixpath
import re
from pathlib import Path

from gate.model.runs import RunRequest
from gate.plugins.run_context import HOOKS_DIRECTORY, RunContext

_RUNTIME_FILE = "0_scoregate.go"
"""It sorts first, so its variables are initialized before the package's can reach a probe."""
_PACKAGE_CLAUSE = r"(?m)^package +(\w+)"
_IGNORE_CONSTRAINT = r"(?m)^//go:build .*\b(?:ignore|tools|generate)\b"
_BUILD_CONSTRAINT = r"(?m)^//go:build "
_PLATFORM_SUFFIX = (
    r"_(?:aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris"
    r"|wasip1|windows|zos|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)\.go$"
)


def write_overlay(context: RunContext, request: RunRequest) -> Path | None:
    """Return the file for `-overlay`, or None if `request` traces and mutates no Go code."""
    sources = request.probes.probed_sources if request.probes else {}
    mutants = request.mutation.reserve if request.mutation else ()
    mutated_paths = [mutant.statement.path for mutant in mutants]
    probe_count = len(request.probes.statements) if request.probes else 0
    statement_count = max([probe_count, *(mutant.number + 1 for mutant in mutants)])
    runtime = (HOOKS_DIRECTORY / "go_runtime.go").read_text()
    runtime = runtime.replace("TRACE_DIRECTORY", _quote_string(str(context.scratch_directory)))
    runtime = runtime.replace("STATEMENT_COUNT", str(statement_count))
    texts, constrained_paths = {}, []
    for path in {path for path in (*sources, *mutated_paths) if path.endswith(".go")}:
        text = request.tree.read_text(path)
        if re.search(_BUILD_CONSTRAINT, text) or re.search(_PLATFORM_SUFFIX, path):
            constrained_paths.append(path)
        package = re.search(_PACKAGE_CLAUSE, text)
        # An ignored file can declare another package than its directory has.
        if package and not re.search(_IGNORE_CONSTRAINT, text):
            runtime_path = posixpath.join(posixpath.dirname(path), _RUNTIME_FILE)
            texts[runtime_path] = runtime.replace("PACKAGE_NAME", package[1])
            if path in sources:
                texts[path] = sources[path]
    events = (["untraced", path, "a build constraint applies"] for path in constrained_paths)
    log = context.scratch_directory / "trace-go-overlay.log"
    log.write_text("".join(f"{json.dumps(event)}\n" for event in events))
    return _write_files(context, texts) if texts else None


def _write_files(context: RunContext, texts: dict[str, str]) -> Path:
    replacements = {}
    for index, (path, text) in enumerate(texts.items()):
        file = context.scratch_directory / f"overlay-{index}.go"
        file.write_text(text, "utf-8")
        for root in context.paths.root_aliases:
            replacements[f"{root}/{path}"] = str(file)
    overlay = context.scratch_directory / "overlay.json"
    overlay.write_text(json.dumps({"Replace": replacements}))
    return overlay


def _quote_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
