"""Selects the commands that a change requires, and collects their results."""

from gate.execution.evidence.probes import may_continue_missed_statement, plan_probes
from gate.execution.plan import ExecutionPlan, create_report_matcher
from gate.execution.results import read_reports
from gate.git.checkout_state import CheckoutState, inspect_checkout
from gate.git.repository import Repository
from gate.git.worktree import create_snapshot
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import (
    CommandComparison,
    ExecutionResults,
    SkipReason,
    UncheckedReason,
    Workspace,
)
from gate.model.tracing import ProbePlan
from gate.support.formatting import format_code_list
from gate.support.patterns import PathPatterns
from gate.syntax.index import SyntaxIndex
lazy from gate.execution.installed_commands import run_installed_commands


def plan_test_probes(change: Change, index: SyntaxIndex, plan: ExecutionPlan) -> ProbePlan:
    """Find the statements that the test commands trace, if any of them runs."""
    is_traced = plan.test_evidence.coverage and _runs_tests(change, plan)
    return plan_probes(change, index) if is_traced else ProbePlan()


def gather_runs(
    repository: Repository,
    change: Change,
    index: SyntaxIndex,
    plan: ExecutionPlan,
    probes: ProbePlan,
) -> ExecutionResults:
    skip_reasons = {command: _get_skip_reason(command, change, plan) for command in plan.commands}
    selected = [command for command, reason in skip_reasons.items() if not reason]
    runnable = [command for command in selected if command.run]
    is_at_head = bool(selected) and _is_checkout_at_head(repository, change, plan)
    state, results = CheckoutState(), ExecutionResults()
    if runnable or plan.is_working_tree:
        state = inspect_checkout(repository, change.head, change.roles)
    if runnable:
        results = run_installed_commands(
            repository, change, index, plan, runnable, state, probes, is_at_head=is_at_head
        )
    for tool in results.missing_tools:
        skip_reasons[tool.command] = f"`{tool.name}` is not installed"

    comparisons = {comparison.command: comparison for comparison in results.comparisons}
    for command in selected:
        if not command.run and is_at_head:
            checkout = Workspace(repository.root, changed_paths=change.by_path)
            run = read_reports(command, checkout, change.head, index.registry)
            comparisons[command] = CommandComparison(command, run)
        elif not command.run:
            skip_reasons[command] = plan.skip_reason or SkipReason.CHECKOUT_DIFFERS
        elif command not in comparisons and not skip_reasons[command]:
            skip_reasons[command] = SkipReason.EARLIER_FAILURE

    if plan.test_evidence.coverage and not _runs_tests(change, plan):
        reports = [c.head.coverage for c in comparisons.values() if c.head.coverage]
        files = (
            file
            for file in change.files
            if any(may_continue_missed_statement(file, r.get(file.path, {})) for r in reports)
        )
        probes = plan_probes(change, index, files)

    notices = [*results.notices, *(n for c in comparisons.values() for n in c.notices)]
    if state.unavailable_paths and any(c.head.failures for c in comparisons.values()):
        notices.append(
            f"The tests ran without the content of {format_code_list(state.unavailable_paths)} "
            "(submodules or Git LFS objects that are not fetched), which can make them fail."
        )
    return ExecutionResults(
        comparisons=tuple(comparisons.values()),
        skipped=tuple((command, reason) for command, reason in skip_reasons.items() if reason),
        notices=tuple(notices),
        statements=probes.statements,
        is_static_check=bool(plan.skip_reason) and not plan.in_workflow,
        missing_tools=results.missing_tools,
        base_fails_on_head_runtime=results.base_fails_on_head_runtime,
        unchecked={
            **(_find_unavailable_changes(change, state) if runnable else {}),
            **results.unchecked,
            **(_find_unchecked_edits(change, state) if plan.is_working_tree else {}),
        },
    )


def _runs_tests(change: Change, plan: ExecutionPlan) -> bool:
    commands = (command for command in plan.commands if command.stage == "test" and command.run)
    return any(not _get_skip_reason(command, change, plan) for command in commands)


def _get_skip_reason(command: Command, change: Change, plan: ExecutionPlan) -> str | None:
    if command.run and plan.skip_reason:
        return plan.skip_reason
    if not change.files and command.stage != "criterion":
        return SkipReason.EMPTY_CHANGE
    patterns = PathPatterns(command.paths)
    if patterns and not any(path in patterns for path in change.by_path):
        return SkipReason.NO_MATCHING_PATH
    return None


def _is_checkout_at_head(repository: Repository, change: Change, plan: ExecutionPlan) -> bool:
    if plan.is_working_tree:
        return True
    # In a workflow, untracked files are the output of earlier steps. Elsewhere they are
    # uncommitted work, which must not make the commit's tests pass.
    is_report = create_report_matcher(plan.commands)
    snapshot = create_snapshot(
        repository, change.roles, lambda path: plan.in_workflow or is_report(path)
    )
    return snapshot.oid == change.head.oid


def _find_unavailable_changes(change: Change, state: CheckoutState) -> dict[str, UncheckedReason]:
    reasons = {
        **dict.fromkeys(state.uninitialized_submodules, UncheckedReason.MISSING_SUBMODULE_COMMIT),
        **dict.fromkeys(state.missing_lfs_objects, UncheckedReason.MISSING_LFS_OBJECT),
    }
    return {
        path: reason
        for path, reason in reasons.items()
        if path in change.by_path and (change.roles.is_code(path) or change.roles.is_test(path))
    }


def _find_unchecked_edits(change: Change, state: CheckoutState) -> dict[str, UncheckedReason]:
    # `assume-unchanged` and `skip-worktree` often hide local settings, so report only source code.
    hidden_sources = filter(change.roles.is_source, state.hidden_edits)
    return {
        **dict.fromkeys(hidden_sources, UncheckedReason.HIDDEN_EDIT),
        **dict.fromkeys(state.modified_submodules, UncheckedReason.MODIFIED_SUBMODULE),
    }
