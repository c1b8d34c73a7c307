"""Checks the changed files against the paths that the policy and the task allow."""

from collections.abc import Iterator
from copy import replace

from gate.model.change import FileChange
from gate.model.facts import Facts
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.model.roles import is_agent_instructions, is_changelog, is_doc
from gate.support.formatting import format_list
from gate.support.patterns import PathPatterns

OUT_OF_SCOPE = Rule(
    id="out-of-scope",
    noun="file out of scope",
    plural="files out of scope",
    dimension=Dimension.SCOPE,
    level=Level.BLOCK,
    summary="A changed file matches `out_of_scope` in the policy or the task.",
    details="Both paths of a rename are checked. A task cannot allow what the policy excludes.",
    remedy="Revert the change to this file, and make it in a separate pull request.",
)
OUTSIDE_TASK = Rule(
    id="outside-task",
    noun="file outside the task",
    plural="files outside the task",
    dimension=Dimension.FOCUS,
    level=Level.REVIEW,
    points=2,
    max_points=8,
    summary="A changed file matches no `in_scope` path.",
    details=(
        "Tests, changelogs, lock files and task files are exempt. If the scope was inferred from "
        "paths in prose, documentation and agent instruction files are exempt too, and the "
        "finding is a warning of 0.5 points, or a note after the fourth. An `add-tests` task may "
        "not change the code under test."
    ),
    remedy="Revert the change to this file, or have it added to the task's `in_scope`.",
)
TASK_UNTOUCHED = Rule(
    id="task-untouched",
    plural="nothing in scope changed",
    dimension=Dimension.FOCUS,
    level=Level.REVIEW,
    points=10,
    summary="Nothing in the task's `in_scope` changed.",
    remedy="Make the change that the task asks for, or specify the correct task.",
)
FILE_ADDED = Rule(
    id="file-added",
    noun="unrequested file",
    dimension=Dimension.SCOPE,
    level=Level.WARN,
    points=1,
    max_points=3,
    summary="A new file is outside the task's paths.",
    details="It requires paths in `in_scope`, and has the same exemptions as `outside-task`.",
    remedy="Remove the file, or have it added to the task's `in_scope`.",
)
RULES = (OUT_OF_SCOPE, OUTSIDE_TASK, TASK_UNTOUCHED, FILE_ADDED)

_MAX_INFERRED_SCOPE_WARNINGS = 4


def evaluate(facts: Facts) -> Iterator[Finding]:
    warning_count = 0
    for finding in _check_files(facts):
        # An inferred scope that omits many files is incomplete, so further files are only notes.
        is_inferred = finding.rule is OUTSIDE_TASK and finding.level is Level.WARN
        warning_count += is_inferred
        is_repeated = is_inferred and warning_count > _MAX_INFERRED_SCOPE_WARNINGS
        yield replace(finding, level=Level.NOTE) if is_repeated else finding


def _check_files(facts: Facts) -> Iterator[Finding]:
    for file in facts.change.files:
        if finding := _check_out_of_scope(file, facts):
            yield finding
        elif file.path in facts.code_under_test:
            yield OUTSIDE_TASK.create_finding(
                "The task only adds tests, and this changes the code under test.",
                path=file.path,
                line=file.first_line,
                evidence=file.summarize(),
                remedy="Revert the change to this code, and make it in a separate pull request.",
                fingerprint_key=file.calculate_digest(),
            )
        elif facts.boundary.in_scope:
            yield from _check_in_scope(file, facts)

    in_scope, is_inferred = facts.boundary.in_scope, facts.boundary.is_inferred
    files = facts.change.by_path
    if in_scope and not any(_match_path(in_scope, path, file) for path, file in files.items()):
        yield TASK_UNTOUCHED.create_finding(
            "Nothing in the task's scope changed.",
            evidence=_format_scope(in_scope),
            # Part of waiver fingerprints, so its format is frozen.
            fingerprint_key=f"in_scope: {format_list(in_scope.entries)}",
            level=Level.WARN if is_inferred else None,
            points=2 if is_inferred else None,
        )


def _format_scope(in_scope: PathPatterns) -> str:
    return f"in_scope: {format_list(in_scope.distinct_entries)}"


def _match_path(patterns: PathPatterns, path: str, file: FileChange) -> str | None:
    """Return the pattern that matches `path`. A submodule is matched as a directory."""
    return patterns.match(f"{path}/" if file.is_submodule else path)


def _check_out_of_scope(file: FileChange, facts: Facts) -> Finding | None:
    exclusions = {"policy": facts.policy.out_of_scope, "task": facts.boundary.out_of_scope}
    for source, patterns in exclusions.items():
        for path in file.paths:
            if source == "task" and path in facts.changed_task_files:
                continue
            if pattern := _match_path(patterns, path, file):
                return OUT_OF_SCOPE.create_finding(
                    f"The {source} puts this file out of scope (`{pattern}`).",
                    path=path,
                    line=file.first_line if path == file.path else None,
                    evidence=file.summarize(),
                    fingerprint_key=file.calculate_digest(),
                )
    return None


def _check_in_scope(file: FileChange, facts: Facts) -> Iterator[Finding]:
    in_scope, is_inferred = facts.boundary.in_scope, facts.boundary.is_inferred
    unmatched_paths = [
        path
        for path in file.paths
        if not _match_path(in_scope, path, file) and not _is_exempt(path, facts)
    ]
    if not unmatched_paths:
        return
    evidence = f"{file.summarize()}\n{_format_scope(in_scope)}"
    yield OUTSIDE_TASK.create_finding(
        "This file is outside the task's scope.",
        path=unmatched_paths[0],
        line=file.first_line if unmatched_paths[0] == file.path else None,
        evidence=evidence,
        fingerprint_key=file.calculate_digest(),
        level=Level.WARN if is_inferred else None,
        points=0.5 if is_inferred else None,
    )
    if file.status == "added" and not is_inferred:
        yield FILE_ADDED.create_finding(
            "The task does not require this new file.",
            path=file.path,
            evidence=evidence,
            fingerprint_key=file.calculate_digest(),
        )


def _is_exempt(path: str, facts: Facts) -> bool:
    """Return whether `path` may accompany any change without being listed in `in_scope`."""
    roles = facts.change.roles
    return (
        roles.is_test(path)
        or is_changelog(path)
        or roles.is_lock_file(path)
        or path in facts.changed_task_files
        or (facts.boundary.is_inferred and (is_doc(path) or is_agent_instructions(path)))
    )
