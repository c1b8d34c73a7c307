"""A directory for one sandbox at a time, which passes its copies of the packages to the next.

Copying `node_modules` takes seconds. A copy has absolute links, so it must keep its path. A
constant path also lets Go's build cache, whose keys contain it, serve the next sandbox.
"""

import shutil
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from gate.execution.sandbox.untracked_files import UntrackedFiles
from gate.git.repository import Repository
from gate.support.files import is_free_target


def create_home(repository: Repository) -> Path:
    """Create an empty directory for a sandbox's working tree and `TMPDIR`, and return its path.

    Its name is short, since tests bind Unix sockets in that `TMPDIR`, within a 107-byte path.
    """
    candidates = (repository.temp_directory / str(number) for number in count())
    home = next(path for path in candidates if not path.exists())
    home.mkdir()
    return home


def get_sandbox_root(home: Path, repository: Repository) -> Path:
    return home / "work" / repository.root.name


class SharedHome:
    def __init__(self, repository: Repository, files: UntrackedFiles) -> None:
        # A check can have several sessions, and none may find the files of another.
        directory = Path(tempfile.mkdtemp(dir=repository.temp_directory))
        self.path = create_home(repository)
        self._closed_path = directory / "closed"
        self._root = get_sandbox_root(self.path, repository)
        self._stash = directory / "packages"
        self._repository = repository
        self._files = files
        self._copier: threading.Thread | None = None
        self._is_closed = False

    def copy_in_background(self, package_paths: Sequence[str]) -> None:
        self._copier = threading.Thread(target=self._copy_packages, args=[package_paths])
        self._copier.start()

    def clear(self, package_paths: Sequence[str]) -> None:
        """Remove all files, but keep the copies of `package_paths` for `restore_packages`."""
        if self._copier:
            self._copier.join()
        for path in package_paths:
            if (copy := self._root / path).is_dir() and copy.resolve() == copy:
                _move(copy, self._stash / path)
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.mkdir()

    def restore_packages(self, package_paths: Sequence[str]) -> None:
        for path in package_paths:
            if (self._stash / path).is_dir() and is_free_target(self._root / path):
                with suppress(NotADirectoryError, FileExistsError):  # A parent is a file.
                    _move(self._stash / path, self._root / path)
        shutil.rmtree(self._stash, ignore_errors=True)

    def close(self) -> None:
        """Stop an unfinished copy, which fails once its directory is gone."""
        self._is_closed = True
        if self._copier:
            with suppress(FileNotFoundError):
                self.path.rename(self._closed_path)
            self._copier.join()

    def _copy_packages(self, package_paths: Sequence[str]) -> None:
        checkout, worktrees = self._repository.root, self._repository.worktrees
        try:
            for path in package_paths:
                if not self._is_closed and (kind := self._files.get_package_directory(path)):
                    kind.replicate(checkout / path, self._root / path, self._root, worktrees)
        except OSError:  # A command may have removed a file. The sandbox makes its own copy.
            shutil.rmtree(self._root.parent, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
