"""Finds the tests that are skipped or missing on the head, unless a skip marker explains it."""

import posixpath
from collections.abc import Sequence

from gate.execution.comparison.partition import ChangePartition
from gate.execution.comparison.skips import SkipExplainer
from gate.execution.comparison.test_locator import TestLocator
from gate.model.change import Change
from gate.model.roles import FileRoles
from gate.model.runs import Run, Selection, TestResult
from gate.model.tree import FileTree


def find_missing_results(
    head: Run, change: Change, partition: ChangePartition, locator: TestLocator
) -> Selection:
    """Select the tests with a missing result or a skip that the change may have caused."""
    # Deselection explains a missing result only if the filter and the test's markers are unchanged.
    deselected_tests = (
        test
        for test in head.deselected
        if not (partition.test_support_files or test.suite in change.by_path)
    )
    results = [*(head.tests or ()), *deselected_tests]
    suites = find_unreported_suites(results, change.head, change.roles, locator)
    explainer = SkipExplainer(change, partition, locator)
    tests = set()
    for test in head.tests or ():
        if test.outcome == "skipped" and not explainer.is_explained(test):
            # In an edited suite, the test may have another id on the base.
            is_edited = not change.by_path.keys().isdisjoint(locator.get_suite_files(test.suite))
            if test.name and not is_edited:
                tests.add(locator.strip_parameters(test.key))
            else:
                suites.add(test.suite)
    return Selection(frozenset(suites), frozenset(tests))


def find_unreported_suites(
    results: Sequence[TestResult], tree: FileTree, roles: FileRoles, locator: TestLocator
) -> set[str]:
    """Return the suites of `tree` in which a test has neither a result nor a skip marker."""
    # Unless its line identifies the test, a result counts for all tests with the same title.
    reported_tests = {
        location.position if location.declares_computed(result) else location.key
        for result in results
        if (location := locator.locate_test(result))
    }
    suites_by_path = {
        path: suite
        for suite in {r.suite for r in results}
        for path in locator.get_suite_files(suite)
    }
    sibling_modules = _find_sibling_modules(suites_by_path, tree, roles)
    # Reading a test's markers parses its body, so the first unreported test ends a file's search.
    return {
        suites_by_path.get(path, path)
        for path in {*suites_by_path, *sibling_modules}
        if any(
            reported_tests.isdisjoint((location.key, location.position))
            and not location.case.skip_markers
            for location in locator.list_tests([path])
        )
    }


def _find_sibling_modules(
    suites_by_path: dict[str, str], tree: FileTree, roles: FileRoles
) -> list[str]:
    """Return the test modules that probably belong to the same command as `suites_by_path`."""
    groups = set(map(_get_file_group, suites_by_path))
    # If suites are directories, as in Go, one command runs the tests of the whole tree.
    extensions = {
        posixpath.splitext(path)[1]
        for path, suite in suites_by_path.items()
        if suite == (posixpath.dirname(path) or ".")
    }
    return [
        path
        for path in tree.paths
        if (group := _get_file_group(path)) in groups or group[1] in extensions
        if roles.is_test_module(path)
    ]


def _get_file_group(path: str) -> tuple[str, str]:
    """Return the top-level directory and the extension of `path`."""
    directory = path.partition("/")[0] if "/" in path else ""
    return directory, posixpath.splitext(path)[1]
