"""Runs all checks on a bundle."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from gate.extensions.promotion import cost, experiment, integrity, outcome, runs, warnings
from gate.extensions.promotion.bundle import MANIFEST, V2, Bundle
from gate.extensions.promotion.fields import AlreadyReportedError
from gate.extensions.promotion.files import Storage, UnreadableError


class Verification(NamedTuple):
    """Each message starts with its file path, relative to the bundle, and its field."""

    result: str
    """`pass`, `fail`, `not_run`, or `invalid` if there are errors."""
    errors: Sequence[str] = ()
    reasons: Sequence[str] = ()
    """Why a valid bundle does not pass."""
    warnings: Sequence[str] = ()


def verify_bundle(storage: Storage) -> Verification:
    try:
        bundle = Bundle(storage)
    except UnreadableError as error:
        return Verification("invalid", errors=[f"{MANIFEST}: {error}"])
    if errors := _collect_errors(bundle):
        return Verification("invalid", errors=sorted(errors))
    result, reasons = outcome.calculate_outcome(bundle)
    warning_checks = (*(integrity.CHECKS if bundle.is_v1 else ()), *warnings.CHECKS)
    messages = {message for check in warning_checks for message in check(bundle)}
    return Verification(result, reasons=reasons, warnings=sorted(messages))


def _collect_errors(bundle: Bundle) -> set[str]:
    checks: list[Callable[[Bundle], Iterator[str]]] = [
        *experiment.CHECKS,
        *(partial(check, run=run) for run in bundle.runs for check in runs.PER_RUN_CHECKS),
        *runs.CHECKS,
        *cost.CHECKS,
        *outcome.CHECKS,
        *(integrity.CHECKS if bundle.manifest["schema_version"].raw == V2 else ()),
    ]
    errors: set[str] = set()
    for check in checks:
        try:
            errors.update(check(bundle))
        except AlreadyReportedError:
            if not errors and not bundle.errors:
                raise  # an aborted check must never leave a bundle valid
    return errors | bundle.errors
