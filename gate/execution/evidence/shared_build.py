"""Lets the trials of a compiled language share one build, which contains many inactive mutants."""

import posixpath
from collections.abc import Sequence

from gate.execution.evidence.mutation_plan import select_disjoint
from gate.model.mutation import Mutant, MutationPlan


class SharedBuild:
    """While the sources stay the same from trial to trial, the compiler's cache has the build."""

    def __init__(self, plan: MutationPlan, runtime: str) -> None:
        preferred = (candidates[0] for candidates in plan.sample)
        self._mutants = select_disjoint(
            mutant
            for mutant in preferred
            if mutant.is_switchable and mutant.statement.runtime == runtime
        )

    def list_inactive_mutants(self, active: Sequence[Mutant]) -> list[Mutant]:
        """Return the mutants to compile together with `active`."""
        if not set(active) <= set(self._mutants):
            return []  # Such a trial has its own build anyway.
        return [mutant for mutant in self._mutants if mutant not in active]

    def remove_invalid_mutants(self, compiler_output: str) -> None:
        """Remove the mutants at which `compiler_output` reports an error, or else all."""
        valid = [m for m in self._mutants if not _has_error(m, compiler_output)]
        self._mutants = valid if len(valid) < len(self._mutants) else []


def _has_error(mutant: Mutant, compiler_output: str) -> bool:
    name = posixpath.basename(mutant.statement.path)
    return any(f"{name}:{line}:" in compiler_output for line in mutant.statement.lines)
