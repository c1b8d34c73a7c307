"""Accounts for each hook that fails in the output of `pre-commit run`."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from itertools import batched

from gate.execution.rewritten_lines import find_rewritten_lines
from gate.model.runs import Diagnostic
from gate.plugins.formatting import create_format_diagnostics
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.run_context import RunContext
from gate.support.code_text import compile_regex

_HOOK_HEADER = r"(?m)^.*(?:(?:\.Passed|[.)]Skipped)$|Failed\n *- hook id: (.+))"
_MODIFIED_FILES = "- files were modified by this hook"
_EXCERPT_WORD_COUNT = 4
_FAIL_FAST = r"(?m)^ *fail_fast: *true|--fail-fast"


def add_failed_hooks(results: ParsedReport, output: str, context: RunContext) -> None:
    """Add a diagnostic to `results` for each file that a hook rewrote, and each unparsed failure.

    Without these, one hook's old diagnostics would excuse the failure of every other hook.
    """
    if "- hook id: " not in output:
        return
    _, *sections = compile_regex(_HOOK_HEADER).split(output)
    failures = [(hook, text) for hook, text in batched(sections, 2, strict=True) if hook]
    diagnostics = results.diagnostics or []
    excerpts = {_get_excerpts(entry) for entry in diagnostics}
    rewritten = list(_find_rewritten_files(context)) if _MODIFIED_FILES in output else []
    for hook, text in failures:
        is_fixer = bool(rewritten) and _MODIFIED_FILES in text
        section = " ".join([hook, *text.lower().split()])
        if not (is_fixer or any(name in section and word in section for name, word in excerpts)):
            message = f"This hook fails. `pre-commit run {hook} --all-files` prints the cause."
            diagnostics.append(Diagnostic(None, None, hook, message))
            results.is_partial = True  # if it fails on the base too, the causes cannot be compared
    results.diagnostics = [*diagnostics, *rewritten] or None
    settings = f"{context.paths.read_text('.pre-commit-config.yaml')}\n{context.script}"
    results.is_partial |= bool(failures and compile_regex(_FAIL_FAST).search(settings))


def _get_excerpts(diagnostic: Diagnostic) -> tuple[str, str]:
    """Return the file name, and the formatter or the start of the message, in lowercase.

    The hook that printed `diagnostic` has both. Another hook may name the same file.
    """
    words = diagnostic.formatter.split()[:1] or diagnostic.message.split()[:_EXCERPT_WORD_COUNT]
    return posixpath.basename(diagnostic.path or "").lower(), " ".join(words).lower()


def _find_rewritten_files(context: RunContext) -> Iterator[Diagnostic]:
    paths = context.paths
    # It was last changed just before the run, and has the file system's coarse clock.
    start_time = context.hook_import_directory.stat().st_ctime_ns
    for path in paths.tree.paths:
        file = paths.root / path
        with suppress(OSError):  # a hook may delete a file
            if file.lstat().st_ctime_ns >= start_time and not file.is_symlink():
                lines = list(find_rewritten_lines(paths.tree.read_text(path), file))
                if lines:
                    formatter = "pre-commit run --files"
                    yield from create_format_diagnostics(formatter, {path: lines}, paths)
