"""The entry point for every run: it returns a cached result, or else runs the command."""

from gate.execution.run_cache import RunCache
from gate.execution.runner import CommandRunner
from gate.execution.sandbox.inventory import FileScope
from gate.execution.sandbox.manager import SandboxManager
from gate.model.runs import PREPARATION_STAGES, Run, RunPurpose, RunRequest, Workspace


class RunExecutor:
    def __init__(self, cache: RunCache, runner: CommandRunner, sandboxes: SandboxManager) -> None:
        self.shell = runner.shell
        self._cache = cache
        self._runner = runner
        self._sandboxes = sandboxes

    def run(self, request: RunRequest, head_workspace: Workspace | None = None) -> Run:
        """Run `request` in `head_workspace` if given, else in a clean sandbox."""
        if head_workspace:
            # Later runs need the files that the setup and the build write, not only their results.
            is_preparation = request.command.stage in PREPARATION_STAGES
            cached_run = None if is_preparation else self._cache.head_runs.get(request.command)
            return cached_run or self._runner.run(request, head_workspace)
        return self._cache.get_or_run(request, self._run_in_sandbox)

    def _run_in_sandbox(self, request: RunRequest) -> Run:
        has_head_code = request.purpose in (RunPurpose.BASE_TESTS, RunPurpose.MUTANT)
        scope = FileScope.BUILD_OUTPUT if has_head_code else FileScope.INPUTS
        run = self._sandboxes.run(request, scope)
        is_base_failure = request.purpose is RunPurpose.BASE and run.failures
        if is_base_failure and self._sandboxes.inventory.recent_inputs:
            # A file that the head's code wrote during an earlier check may cause the failure.
            retry = self._sandboxes.run(request, FileScope.OLD_INPUTS)
            if _collect_passed_ids(retry) > _collect_passed_ids(run):
                return retry
        return run


def _collect_passed_ids(run: Run) -> set[str]:
    return {test.id for test in run.tests or () if test.outcome == "passed"}
