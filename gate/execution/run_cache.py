"""Stores each run as a separate record, and decides which results may be replayed.

Runs are reused only by a check with the same inputs. A run on the base is never compared with a
later run on the head: a service that started or stopped in between would decide the verdict.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from gate.execution.cache_keys import CheckInputs, identify_request
from gate.execution.comparison.failures import ResultIndex, classify_failures
from gate.execution.trusted_cache import TrustedCache
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import CommandComparison, Run, RunPurpose, RunRequest
from gate.support.cache import calculate_digest


class CacheMissError(Exception):
    """The check cannot complete without running a command."""


class RunCache:
    def __init__(
        self, inputs: CheckInputs, change: Change, commands: Sequence[Command], *, is_readable: bool
    ) -> None:
        self._inputs = inputs
        self._store = TrustedCache("runs", Run, inputs.have_edits_since, is_readable=is_readable)
        self.discard_untrusted_entries = self._store.discard_untrusted_entries
        requests = (RunRequest(command, change.head, RunPurpose.HEAD) for command in commands)
        self._head_keys = {r.command: self._calculate_key(identify_request(r), 0) for r in requests}
        self._request_counts: Counter[str] = Counter()
        self._pending: dict[str, Run] = {}

    @cached_property
    def head_runs(self) -> dict[Command, Run]:
        """The head's runs for all commands or for none: a command may read another's output."""
        runs = {command: self._store.get(key) for command, key in self._head_keys.items()}
        return {c: run for c, run in runs.items() if run} if all(runs.values()) else {}

    def replay(self, request: RunRequest) -> Run:
        """Return the cached result of `request`, or reset the counts and raise `CacheMissError`."""

        def raise_cache_miss(_: RunRequest) -> Run:
            self._request_counts.clear()
            raise CacheMissError

        return self.get_or_run(request, raise_cache_miss)

    def get_or_run(self, request: RunRequest, execute: Callable[[RunRequest], Run]) -> Run:
        """Return the cached result or call `execute`. Nothing is stored until `save` is called."""
        request_id = identify_request(request)
        key = self._calculate_key(request_id, self._request_counts[request_id])
        self._request_counts[request_id] += 1
        cached_run = self._store.get(key) if self.head_runs else None
        self._pending[key] = cached_run or execute(request)
        return self._pending[key]

    def save(self, comparisons: Sequence[CommandComparison]) -> None:
        """Store all runs of the check, or none if a rerun may give another result."""
        runs = self._pending | {self._head_keys[c.command]: c.head for c in comparisons}
        if (
            self._inputs.initial_key
            and len(comparisons) == len(self._head_keys)  # fewer after a failed setup or build
            and not any(run.timed_out or run.missing_tool or run.error for run in runs.values())
            and all(map(_is_reproducible, comparisons))
            and not self._inputs.were_modified
        ):
            for key, run in runs.items():
                self._store.put(key, run)
        else:
            # Older results for the same inputs must not be replayed after this check.
            for key in self._head_keys.values():
                self._store.delete(key)

    def _calculate_key(self, request_id: str, occurrence: int) -> str:
        """`occurrence` counts earlier runs of the request, so that each has a distinct key."""
        return calculate_digest(self._inputs.initial_key, request_id, occurrence)


def _is_reproducible(comparison: CommandComparison) -> bool:
    """Return whether repeating `comparison` would give the same results.

    A failure may be an infrastructure error, unless it recurs and the test passed on the base.
    """
    head, base, rerun = comparison.head, comparison.base, comparison.head_rerun
    if head.skips_all_tests or (base and _has_failed(base)):
        return False
    if not _has_failed(head):
        return True
    if not (base and rerun and not rerun.succeeded):
        return False
    base_results = ResultIndex(base, comparison.head_ids)
    return all(
        failure.is_confirmed and base_results.has_passed(*failure.test.key)
        for failure in classify_failures(comparison)
    )


def _has_failed(run: Run) -> bool:
    """Return whether `run` failed. A nonzero exit code with diagnostics is not a failure."""
    return bool(run.failures) or not (run.succeeded or run.diagnostics)
