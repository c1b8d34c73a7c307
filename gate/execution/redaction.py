"""Redacts a `Run` before it is compared or cached, so that its tests still match across runs."""

from collections.abc import Iterable
from copy import replace
from functools import cache

from gate.model.mutation import LineDiff, MutantResult
from gate.model.runs import Diagnostic, Run, TestResult
from gate.model.test_id import TestId
from gate.model.tree import FileTree
from gate.support.secrets import Redactor


def redact_run(run: Run, redactor: Redactor, tree: FileTree) -> Run:
    """Return `run` with its secrets masked. Paths and test names that occur in `tree` remain."""
    redact_text = cache(redactor.pseudonymize)

    @cache
    def is_committed(text: str) -> bool:
        is_in_source = text.isprintable() and tree.find_files_containing([text])
        return bool(is_in_source) or any(text in path for path in tree.paths)

    @cache
    def redact_identifier(identifier: str) -> str:
        """A test is located in the source by its name, so the committed parts must remain."""
        return redactor.pseudonymize(identifier, is_committed)

    def redact_test(test: TestResult) -> TestResult:
        return test._replace(
            suite=redact_identifier(test.suite),
            name=redact_identifier(test.name),
            message=redact_text(test.message),
        )

    def redact_diagnostic(diagnostic: Diagnostic) -> Diagnostic:
        return diagnostic._replace(
            code=redact_text(diagnostic.code), message=redact_text(diagnostic.message)
        )

    def redact_ids(tests: Iterable[TestId]) -> tuple[TestId, ...]:
        return tuple(TestId(*map(redact_identifier, test)) for test in tests)

    def redact_mutant(mutant: MutantResult) -> MutantResult:
        line, original, mutated = mutant.diff
        return replace(
            mutant,
            diff=LineDiff(line, redact_text(original), redact_text(mutated)),
            passed_tests=redact_ids(mutant.passed_tests),
            crashed_tests=redact_ids(mutant.crashed_tests),
            asserting_tests=redact_ids(mutant.asserting_tests),
        )

    trace, mutation = run.trace, run.mutation
    return replace(
        run,
        trace=trace and replace(trace, tests=redact_ids(trace.tests)),
        mutation=mutation
        and replace(
            mutation,
            mutants=tuple(map(redact_mutant, mutation.mutants)),
            isolated_tests=frozenset(redact_ids(mutation.isolated_tests)),
        ),
        output=redact_text(run.output),
        failure_excerpt=redact_text(run.failure_excerpt),
        missing_tool=run.missing_tool and redact_identifier(run.missing_tool),
        tests=run.tests and tuple(map(redact_test, run.tests)),
        diagnostics=run.diagnostics and tuple(map(redact_diagnostic, run.diagnostics)),
        error=run.error and redact_text(run.error),
        deselected=tuple(map(redact_test, run.deselected)),
        notices=tuple(map(redact_text, run.notices)),
        aborted_suite=run.aborted_suite and redact_identifier(run.aborted_suite),
        aborted_test=redact_identifier(run.aborted_test),
    )
