"""The script and environment of one run, which test runners and linters instrument."""

import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping
from copy import copy
from pathlib import Path
from typing import Literal

from gate.model.runs import TEST_STAGES, RunRequest, Selection
from gate.plugins.path_resolver import PathResolver

HOOKS_DIRECTORY = Path(__file__).parents[1] / "hooks"
HOOK_CONFIG_VARIABLE = "SCOREGATE_HOOK_CONFIG"
RANDOM_SEED = 1729
"""The seed of every run with a random test order, so that the base and the head use one order."""
TRACE_VARIABLE = "SCOREGATE_TRACE"
"""The directory for trace logs. Unlike the configuration, it reaches the processes of tests."""
TEST_VARIABLE = "SCOREGATE_TEST"
"""The test that started a process. The hooks set it."""


class RunContext:
    def __init__(
        self,
        script: str,
        paths: PathResolver,
        scratch_directory: Path,
        environment: Mapping[str, str],
    ) -> None:
        self.script = script
        self.list_child_scripts: Callable[[], Collection[str]] = tuple
        """Reads the scripts that `script` may start, such as the recipes of Make targets."""
        self.paths = paths
        self.scratch_directory = scratch_directory
        self.environment = dict(environment)
        self.hook_import_directory = scratch_directory / "python"
        """Contains the hooks as the package `_scoregate`, so that they can import each other."""
        self.hook_import_directory.mkdir()
        (self.hook_import_directory / "_scoregate").symlink_to(HOOKS_DIRECTORY)
        self._prepended_values: list[tuple[str, str, str]] = []
        self._search_path = environment.get("PATH", os.defpath)

    def prepend_to_variable(self, variable: str, value: str, separator: str = " ") -> None:
        """Prepend `value` to `variable`. A test runner's hook removes it before the tests run."""
        self._prepended_values.append((variable, value, separator))
        self.environment[variable] = separator.join(
            filter(None, (value, self.environment.get(variable)))
        )

    def preserve_in_variable(
        self, variable: str, value: str, separator: str, programs: Collection[str]
    ) -> None:
        """Prepend `value` again when one of `programs` starts after `variable` was overwritten."""
        value = shlex.quote(value)
        suffix = f'"${{{variable}:+{separator}}}${variable}"'
        restore = f"case ${variable} in *{value}*) ;; *) export {variable}={value}{suffix};; esac"
        self._install_shims(programs, f'{restore}\nexec "$program" "$@"')

    def wrap_program(self, program: str, hook: str, **options: object) -> None:
        """Replace each invocation of `program` with one of `hook`, which receives its `argv`."""
        launcher = self.create_hook_command(hook, **options)
        self._install_shims([program], f'exec {launcher} "$program" "$@"')

    def create_hook_command(self, hook: str, **options: object) -> str:
        """Return a shell command that calls `main(argv, **options)` of the module `hook`."""
        code = (
            f"import sys; sys.path.append({str(self.hook_import_directory)!r}); "
            f"from _scoregate.{hook} import main; sys.exit(main(sys.argv[1:], **{options!r}))"
        )
        return shlex.join([sys.executable, "-I", "-S", "-c", code])

    def create_child(self, environment: Mapping[str, str]) -> RunContext:
        """Return a context with separate logs, for a process that this run has instrumented."""
        child = copy(self)
        child.scratch_directory = Path(tempfile.mkdtemp(dir=self.scratch_directory))
        child.environment = dict(environment)
        return child

    def write_hook_config(self, request: RunRequest, **options: object) -> Path:
        """Activate the hooks. Call it after the last change to the environment."""
        selection = request.selection
        config = {
            "selection": None if selection is None else self.serialize_selection(selection),
            "prependedValues": self._prepended_values,
            "runsTests": request.command.stage in TEST_STAGES,
            "seed": RANDOM_SEED,
            "runsMutants": request.mutation is not None,
            "isWholeCommit": request.is_whole_commit,
            **options,
        }
        file = self.scratch_directory / "hook-config.json"
        file.write_text(json.dumps(config))
        self.environment[HOOK_CONFIG_VARIABLE] = str(file)
        if request.probes or request.mutation:
            self.environment[TRACE_VARIABLE] = str(self.scratch_directory)
        if request.mutation:
            (self.scratch_directory / "mutants.marker").touch()
        return file

    def has_marker(
        self, name: Literal["attached", "no-tests-found", "continues-after-failure", "endless-loop"]
    ) -> bool:
        """Return whether a hook wrote the marker file `name`.

        `attached`: the hook patched a test runner, which happens before the event log opens.
        `no-tests-found`: the runner exits with an error because it found no tests.
        `continues-after-failure`: a workspace tool does not cancel its tasks if one fails.
        `endless-loop`: a mutant has been executed in a loop for longer than the trial's CPU limit.
        """
        return (self.scratch_directory / f"{name}.marker").exists()

    def list_logs(self, tool: str) -> list[Path]:
        """Return the hooks' log of each invocation of `tool`, oldest first."""
        return sorted(self.scratch_directory.glob(f"{tool}-*.log"))

    def serialize_selection(self, selection: Selection) -> dict[str, list[str]]:
        """Map each suite's real path to its selected test names. An empty list selects all."""
        names_by_suite: dict[str, list[str]] = {suite: [] for suite in selection.suites}
        for suite, name in sorted({test.without_subtest for test in selection.tests}):
            if suite not in selection.suites:
                names_by_suite.setdefault(suite, []).append(name)
        return {
            os.path.realpath(self.paths.root / suite): [] if "" in names else names
            for suite, names in names_by_suite.items()
        }

    def _install_shims(self, programs: Collection[str], body: str) -> None:
        """Shadow each installed program on `PATH` with a shell script that runs `body`.

        A shim first removes its directory from `PATH`, so `$program` cannot recurse into it.
        """
        installed = [name for name in programs if shutil.which(name, path=self._search_path)]
        if not installed:
            return
        directory = self.scratch_directory / f"bin-{len(self._prepended_values)}-{installed[0]}"
        directory.mkdir()
        entry = shlex.quote(f"{directory}:")
        remove = f"case $PATH in *{entry}*) PATH=${{PATH%%{entry}*}}${{PATH#*{entry}}};; esac"
        for name in installed:
            (directory / name).write_text(f"#!/bin/sh\nprogram={name}\n{remove}\n{body}\n")
            (directory / name).chmod(0o755)
        self.prepend_to_variable("PATH", str(directory), os.pathsep)
