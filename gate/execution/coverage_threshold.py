"""Recognizes a run that fails only on the project's coverage threshold."""

from gate.model.runs import Run
from gate.support.code_text import compile_regex

_COVERAGE_FAILURE = (
    r"(?im)coverage\b.{0,200}\b(?:not (?:meet|met|reached)|(?:below|less than|lower than))\b"
    r"|^No data to report\.$"
)
"""coverage.py has no data if the hook disabled pytest-cov."""


def fails_only_on_coverage(run: Run, output: str) -> bool:
    """Return whether every test and step of `run` finished, and `output` blames the coverage."""
    if run.succeeded or run.failures or run.tests is None:
        return False
    return not (run.is_partial or run.error) and bool(
        compile_regex(_COVERAGE_FAILURE).search(output)
    )
