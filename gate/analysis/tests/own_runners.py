"""Detects a project's own test runner, which may expect a supported runner to fail."""

import posixpath
from collections.abc import Iterator

from gate.analysis.context import AnalysisContext
from gate.execution.comparison.failures import ClassifiedFailure, ResultIndex
from gate.model.policy import Command
from gate.model.runs import CommandComparison
from gate.model.scripts import Script
from gate.plugins.project import Project
from gate.policy.invocations import InvocationReader
from gate.support.shell import unquote_word


def may_expect_failures(
    context: AnalysisContext, comparison: CommandComparison, failures: list[ClassifiedFailure]
) -> bool:
    """Return whether the command may succeed because its own runner expects `failures`."""
    if not (failures and comparison.head.succeeded) or comparison.head.error:
        return False
    # A runner may also just discard the exit code of a test that the change breaks.
    base = ResultIndex(comparison.base, comparison.head_ids)
    passed = {key for key in base.by_test if base.has_passed(*key)}
    passed |= {(suite, "") for suite, _ in passed}  # the key of a suite that fails to load
    is_regression = any(failure.test.key in passed for failure in failures)
    return not is_regression and any(_iter_project_programs(context, comparison.command))


def _iter_project_programs(context: AnalysisContext, command: Command) -> Iterator[str]:
    """Yield the source files that `command` runs as programs, other than shell scripts."""
    tree, registry = context.change.head, context.registry
    tool_names = {name for runner in registry.test_runners for name in runner.names}
    tool_names |= {name for linter in registry.linters for name in linter.names}
    script = Script(command.run or "", "", "", command.cwd)
    invocations = InvocationReader(registry.scripts).read_script(
        script, Project(tree, context.roles)
    )
    for leaf in (leaf for invocation in invocations for leaf in invocation.list_leaves()):
        words = list(map(unquote_word, leaf.words))
        if tool_names.isdisjoint(map(posixpath.basename, words)):
            # The program is the first word, or the first argument of an interpreter.
            for word in [word for word in words if not word.startswith("-")][:2]:
                path = posixpath.normpath(posixpath.join(leaf.script.directory, word))
                if path in tree.paths and context.roles.is_source(path):
                    yield path
