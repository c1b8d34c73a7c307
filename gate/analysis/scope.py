"""Finds the changed files that the scope and governance rules cannot recognize by path alone."""

from collections.abc import Iterator

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange
from gate.model.facts.task import ConfigEdit, ConfigKind
from gate.model.roles import is_workflow
from gate.policy.load import POLICY_FILES, read_raw_policy
from gate.support.code_text import compile_regex

_GATE_INVOCATION = r"(?i)uses:.*(?:/|# )scoregate\b|\bgate (?:check|action)\b"


def find_code_under_test(context: AnalysisContext) -> frozenset[str]:
    """Return the paths in which the change edits production code, if its task is `add-tests`."""
    if not (context.task and context.task.type == "add-tests"):
        return frozenset()
    return frozenset(
        file.path for file in context.change.files if _edits_production_code(file, context)
    )


def find_config_edits(context: AnalysisContext) -> Iterator[ConfigEdit]:
    for file in context.change.files:
        if any(_changes_policy(path, context) for path in file.paths):
            yield ConfigEdit(ConfigKind.POLICY, file)
        elif _is_gate_workflow(file):
            yield ConfigEdit(ConfigKind.WORKFLOW, file)


def _edits_production_code(file: FileChange, context: AnalysisContext) -> bool:
    if not context.roles.is_source(file.path) or context.roles.is_test(file.path):
        return False
    versions = ((file.old, file.get_removed_lines()), (file.new, file.get_added_lines()))
    for version, lines in versions:
        outline = version and context.index.get_outline(version.tree, version.path)
        test_regions = outline.test_regions if outline else ()
        for number, text in lines.items():
            if text.strip() and not any(number in region for region in test_regions):
                return True
    return False


def _changes_policy(path: str, context: AnalysisContext) -> bool:
    if path not in POLICY_FILES and not context.policy.is_defined_in(path):
        return False
    return bool(
        read_raw_policy(context.change.base, path) != read_raw_policy(context.change.head, path)
    )


def _is_gate_workflow(file: FileChange) -> bool:
    versions = filter(None, (file.old, file.new))
    return any(map(is_workflow, file.paths)) and any(
        compile_regex(_GATE_INVOCATION).search(version.read_text()) for version in versions
    )
