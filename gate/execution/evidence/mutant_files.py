"""Writes a trial's mutants to the sandbox, and restores the original files afterwards."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from gate.execution.evidence.installed_copies import find_installed_copies
from gate.model.mutation import Mutant
from gate.model.tracing import TextEdit
from gate.model.tree import FileTree
from gate.plugins.registry import Registry
from gate.plugins.run_context import RunContext
from gate.plugins.statements import apply_edits


class MutantFiles:
    def __init__(
        self,
        context: RunContext,
        tree: FileTree,
        registry: Registry,
        package_directories: Sequence[str],
    ) -> None:
        self._context = context
        self._tree = tree
        self._registry = registry
        self._package_directories = package_directories
        self._modification_times = count(int(time.time()) + 1)

    @contextmanager
    def activate_mutants(self, mutants: Iterable[Mutant]) -> Iterator[None]:
        """Use the run's directory, which a child process with a cleared environment also finds."""
        directory = self._context.scratch_directory
        markers = {directory / f"mutant-{mutant.number}.marker" for mutant in mutants}
        for marker in markers:
            marker.touch()
        try:
            yield
        finally:
            for marker in markers:
                marker.unlink(missing_ok=True)

    @contextmanager
    def write_mutants(self, mutants: Sequence[tuple[Mutant, str | None]]) -> Iterator[list[str]]:
        """Write `mutants` to their files in the sandbox, so that child processes load them too."""
        edits_by_path: dict[str, list[TextEdit]] = defaultdict(list)
        for mutant, variant in mutants:
            edits_by_path[mutant.statement.path] += mutant.create_edits(variant)
        tree, root = self._tree, self._context.paths.root
        originals: dict[Path, bytes] = {}
        for path, edits in edits_by_path.items():
            language = self._registry.get_language(path)
            assert language and language.statement_syntax
            text = apply_edits(tree.read_text(path), edits) + language.statement_syntax.probe_suffix
            copies = set(find_installed_copies(root, path, self._package_directories))
            for copy in copies:
                copy.unlink()  # It may be a hard link into the installer's cache.
            for file in (root / path, *copies):
                originals[file] = tree.read(path) or b""
                self._write_file(file, text.encode())
        yield list(map(str, originals))
        for file, data in originals.items():
            self._write_file(file, data)

    def _write_file(self, file: Path, data: bytes) -> None:
        file.write_bytes(data)
        # A bytecode cache compares only the size and the modification time in whole seconds.
        modification_time = next(self._modification_times)
        os.utime(file, (modification_time, modification_time))
