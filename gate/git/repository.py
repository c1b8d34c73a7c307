"""Runs git. No other module starts a git process."""

import fcntl
import math
import os
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from subprocess import PIPE
from typing import Any, NamedTuple
from weakref import WeakSet

from gate.support.errors import GateError
from gate.support.watchdog import create_temp_directory

# Git hooks export these. If inherited, they would point git, and the project's commands, at
# another repository or index, or change the diff.
_REMOVED_VARIABLES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_DIFF_OPTS",
    "GIT_ATTR_SOURCE", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
)  # fmt: skip
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
_SETTINGS = (
    "core.fsmonitor=false",
    "core.splitIndex=false",
    f"core.hooksPath={os.devnull}",
    # Reading a large tree evicts bases from the default 96 MiB, which git then inflates repeatedly.
    "core.deltaBaseCacheLimit=256m",
)
WITHOUT_LFS_FILTER = tuple(
    f"filter.lfs.{setting}" for setting in ("process=", "smudge=", "clean=", "required=false")
)
_PIPE_BYTES = 1024 * 1024
_OBJECT_HEADER = re.compile(rb"(\w+) (\w+) (\d+)\n")


class GitError(GateError):
    """A git command failed."""


def create_read_error(object_name: str, path: str | None = None) -> GitError:
    subject = f"{object_name} of {path}" if path else object_name
    return GitError(f"git cannot read the object {subject}. Fetch the repository again.")


def split_fields(output: bytes) -> list[str]:
    """Split the NUL-terminated output of a command that ran with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


class GitObject(NamedTuple):
    oid: str
    kind: str
    data: bytes


class Repository:
    """A checkout. New objects are written to `temp_directory`, never into the repository."""

    def __init__(self, directory: Path, temp_directory: Path) -> None:
        for name in _REMOVED_VARIABLES:
            os.environ.pop(name, None)
        try:
            from git.cmd import Git
        except ImportError as error:
            raise GateError("git is not on PATH. Install git 2.31 or later.") from error

        self.temp_directory = temp_directory
        # A repository can require the LFS filter where git-lfs is not installed, as in a container.
        self._settings = _SETTINGS + (() if shutil.which("git-lfs") else WITHOUT_LFS_FILTER)
        self._git = Git(directory)
        self._git.update_environment(**_ENVIRONMENT)
        self._lock = threading.Lock()
        self._reader: Any = None
        self._processes: WeakSet[Any] = WeakSet()
        """For `close` to kill. GitPython itself kills the processes that are garbage-collected."""
        self.blob_cache: dict[str, bytes] = {}
        """The contents of blobs that are read many times."""
        paths = self.run_text(
            "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir",
            "--git-path", "objects",
        )  # fmt: skip
        self.root, self.git_dir, self.object_directory = map(Path, paths.split("\n"))
        self.temp_objects = temp_directory / "objects"
        alternates_file = self.temp_objects / "info" / "alternates"
        alternates_file.parent.mkdir(parents=True)
        alternates_file.write_bytes(bytes(self.object_directory) + b"\n")
        self._git = Git(self.root)
        self._git.update_environment(**_ENVIRONMENT, GIT_OBJECT_DIRECTORY=str(self.temp_objects))

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        allowed_exit_codes: tuple[int, ...] = (0,),
    ) -> bytes:
        process = self._start_process(args, stdin, env)
        stdout, stderr = process.communicate()
        if process.returncode not in allowed_exit_codes:
            raise _create_command_error(process, stderr)
        return bytes(stdout)

    def run_text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, env=env)).removesuffix("\n")

    def run_fields(self, *args: str, env: Mapping[str, str] | None = None) -> list[str]:
        return split_fields(self.run(*args, env=env))

    def try_run(self, *args: str) -> str | None:
        """Return the output of the command, or None if it fails."""
        try:
            return self.run_text(*args)
        except GitError:
            return None

    def read_object(self, name: str) -> GitObject | None:
        """Return the object `name`, or None if it is missing. All calls share one `cat-file`."""
        if {*"\0\r\n"}.intersection(name):  # `cat-file` reads one name per line
            return None
        with self._lock:
            # After a fork, `poll` reports the reader as exited, so the child starts its own.
            if not self._reader or self._reader.poll() is not None:
                self._reader = self._start_process(("cat-file", "--batch"), stdin=None)
            os.write(self._reader.stdin.fileno(), os.fsencode(name) + b"\n")
            return _read_next_object(self._reader)

    def read_objects(self, oids: Sequence[str], max_bytes: float = math.inf) -> Iterator[bytes]:
        """Start git immediately, and yield the contents of `oids`, up to `max_bytes` in total."""
        if not oids:
            return iter(())
        process = self._start_process(("cat-file", "--batch", "--buffer"), "\n".join(oids).encode())
        return _stream_contents(process, oids, max_bytes)

    def fetch(self, *args: str, env: Mapping[str, str] | None = None) -> None:
        """Fetch objects from `origin` into the real object directory, without updating refs."""
        self.run(
            "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
            "--no-auto-gc", "--refmap=", "origin", *args,
            env={**(env or {}), "GIT_OBJECT_DIRECTORY": str(self.object_directory)},
        )  # fmt: skip
        self._reader = None  # a running `cat-file` would not see the new shallow boundary

    @cached_property
    def worktrees(self) -> list[Path]:
        """The roots of all worktrees of the repository, including this one."""
        listing = self.run_text("worktree", "list", "--porcelain")
        paths = re.findall(r"(?m)^worktree (.+)$", listing)
        return list(dict.fromkeys([self.root, *map(Path, paths)]))

    @contextmanager
    def lock_checkout(self) -> Iterator[None]:
        """Hold an exclusive lock on the checkout, waiting for any other gate process."""
        descriptor = os.open(self.git_dir, os.O_RDONLY)
        try:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def close(self) -> None:
        for process in self._processes:
            with process:
                process.kill()

    def _start_process(
        self, args: Sequence[str], stdin: bytes | None, env: Mapping[str, str] | None = None
    ) -> Any:
        """Start git. If `stdin` is None, its standard input is a pipe."""
        settings = [arg for setting in self._settings for arg in ("-c", setting)]
        with tempfile.TemporaryFile(dir=self.temp_directory) as stdin_file:
            stdin_file.write(stdin or b"")
            stdin_file.seek(0)
            command = ["git", *settings, *args]
            istream = PIPE if stdin is None else stdin_file
            process = self._git.execute(command, istream=istream, env=env, as_process=True)
        self._processes.add(process.proc)
        if sys.platform == "linux":
            with suppress(OSError):  # a larger buffer lets git run ahead of a slow reader
                fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        return process


def _create_command_error(process: Any, stderr: bytes) -> GitError:
    reason = stderr.decode(errors="replace").strip().removeprefix("fatal: ")
    return GitError(f"git: {reason or f'exit code {process.returncode}'}")


def _stream_contents(process: Any, oids: Sequence[str], max_bytes: float) -> Iterator[bytes]:
    with process.proc:
        for oid in oids:
            if not (git_object := _read_next_object(process)):
                raise create_read_error(oid)
            if (max_bytes := max_bytes - len(git_object.data)) < 0:
                return
            yield git_object.data


def _read_next_object(process: Any) -> GitObject | None:
    """Read one object from `cat-file --batch`. Raise GitError if it is truncated."""
    stream = process.stdout
    header_line = stream.readline()
    if header := _OBJECT_HEADER.fullmatch(header_line):
        data = stream.read(int(header[3]))
        if stream.read(1):
            return GitObject(header[1].decode(), header[2].decode(), data)
    elif header_line.endswith(b"\n"):
        return None
    raise _create_command_error(process, process.communicate()[1])


@contextmanager
def open_repository(directory: Path) -> Iterator[Repository]:
    with (
        create_temp_directory() as temp_directory,
        closing(Repository(directory, temp_directory)) as repository,
    ):
        yield repository
