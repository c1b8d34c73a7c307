"""The identity of a test within one run."""

from typing import NamedTuple

SUBTEST_PREFIX = "::[subtest "
"""Follows a Python test's name in the name of its subtest: `test_rows::[subtest amount=99]`."""


class TestId(NamedTuple):
    """Identifies a test by `TestResult.suite` and `TestResult.name`."""

    suite: str
    name: str

    @property
    def without_subtest(self) -> TestId:
        return TestId(self.suite, self.name.partition(SUBTEST_PREFIX)[0])

    def __str__(self) -> str:
        return "::".join(filter(None, self))
