"""Detects a run of the base that loads the head's code from the checkout, despite its sandbox."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import replace
from pathlib import Path

from gate.model.change import Change
from gate.model.runs import Run, RunRequest, Workspace
from gate.model.tree import walk_up
from gate.plugins.sandbox import SandboxSupport
from gate.support.file_access import record_opened_files

_MODULE_LOG = "../opened-modules.log"
"""Relative to a sandbox's `TMPDIR`, which launchers such as tox pass on. While the file exists,
the sandbox's hooks append the absolute path of each module that is opened."""
_UNOBSERVED_PROCESS = "unobserved"
"""The line that a hook logs when it starts an interpreter that does not load the hook."""


class CheckoutReadDetector:
    def __init__(
        self,
        checkout: Path,
        change: Change,
        stacks: Sequence[SandboxSupport],
        paths_by_file: Mapping[Path, str],
    ) -> None:
        """`paths_by_file` maps the files to watch in `checkout` to their repository paths."""
        self._checkout = checkout
        self._change = change
        self._stacks = stacks
        self._paths_by_file = paths_by_file

    def observe_run(
        self,
        execute: Callable[[RunRequest, Workspace], Run],
        request: RunRequest,
        sandbox: Workspace,
    ) -> Run:
        """Return the result of `execute`, with its `opened_checkout_paths`."""
        with record_opened_files(self._paths_by_file) as opened_paths:
            if opened_paths is None:
                run, opened_paths = self._run_without_watches(execute, request, sandbox)
            else:
                run = execute(request, sandbox)
        return replace(run, opened_checkout_paths=tuple(sorted(opened_paths)))

    def _run_without_watches(
        self,
        execute: Callable[[RunRequest, Workspace], Run],
        request: RunRequest,
        sandbox: Workspace,
    ) -> tuple[Run, set[str]]:
        """Also return the changed paths that the run opened, or that indirect evidence suggests."""
        log = Path(sandbox.env["TMPDIR"], _MODULE_LOG).resolve()
        log.touch()
        run = execute(request, sandbox)
        entries = set(os.fsdecode(log.read_bytes()).split("\n"))
        log.unlink()
        if run.succeeded and not run.failures:
            return run, set()
        if self._refers_to_checkout(request, run):
            return run, set(self._paths_by_file.values())
        run = replace(run, has_unwatched_checkout=self._has_unlogged_code(run))
        return run, set(self._find_loaded_modules(run, sandbox, entries))

    def _has_unlogged_code(self, run: Run) -> bool:
        """Return whether a changed file or a failing test is in a language without a log."""
        extensions = tuple(e for stack in self._stacks for e in stack.logged_extensions)
        paths = (*self._paths_by_file.values(), *(test.suite for test in run.failures))
        return bool(self._paths_by_file) and not all(path.endswith(extensions) for path in paths)

    def _find_loaded_modules(
        self, run: Run, sandbox: Workspace, entries: set[str]
    ) -> Iterator[str]:
        """Yield the changed paths in the module log, and those that the log may omit."""
        opened_files = set(map(os.path.realpath, entries))
        unobserved_suites = [
            suite
            for suite in {test.suite for test in run.failures}
            if _UNOBSERVED_PROCESS in entries
            or os.path.realpath(sandbox.root / suite) not in opened_files
        ]
        unobserved_extensions = tuple(
            extension
            for stack in self._stacks
            for extension in stack.logged_extensions
            if any(suite.endswith(extension) for suite in unobserved_suites)
        )
        for file, path in self._paths_by_file.items():
            if path.endswith(unobserved_extensions) or os.path.realpath(file) in opened_files:
                yield path

    def _refers_to_checkout(self, request: RunRequest, run: Run) -> bool:
        """Return whether the output or the code that ran has an absolute path of checkout code."""
        tree, roles = request.tree, self._change.roles
        roots = (str(self._checkout), str(self._checkout.resolve()))
        pattern = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, roots))})([\w./@+-]*)")
        texts = [
            run.output,
            request.command.run or "",
            *(f"{test.suite} {test.message}" for test in run.failures),
            *map(tree.read_text, tree.find_files_containing(roots, roles.is_code)),
        ]
        mentioned_paths = {
            suffix.strip("/")
            for text in texts
            for suffix in pattern.findall(text)
            if suffix[:1] in ("", "/")
        }
        # An import may name a module's directory, or omit its extension.
        prefixes = {
            prefix
            for path in self._paths_by_file.values()
            for prefix in walk_up(path.rpartition(".")[0] or path)
        }
        return any(
            path in prefixes or (path in self._change.head.paths and roles.is_source(path))
            for path in mentioned_paths
        )
