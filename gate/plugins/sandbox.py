"""How an ecosystem exposes its installed tools, but not the checkout's code, to a sandbox."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from gate.model.policy import Command
from gate.model.tree import FileTree
from gate.support.process import ShellRunner


class SandboxContext(Struct, frozen=True):
    root: Path
    """The directory that contains `tree` and the untracked files."""
    home: Path
    """A private directory that contains `root`, for the sandbox's other files."""
    tree: FileTree
    checkout: Path
    worktrees: Sequence[Path]
    runs_setup: bool
    environment: Mapping[str, str]
    """The commands' variables, with paths into `checkout` replaced by paths into `root`."""
    shell: ShellRunner


class PackageDirectory(Struct, frozen=True):
    """An untracked directory of installed packages."""

    matches: Callable[[Path], bool]
    replicate: Callable[[Path, Path, Path, Sequence[Path]], None]
    """Creates a copy or an overlay, given the source, the target, the sandbox and all worktrees."""
    metadata_globs: tuple[str, ...]
    """The files that identify the installed packages, for the cache key."""
    is_overlay: bool = False
    """Whether `replicate` takes no time, because it copies no packages."""
    is_recreated_by_setup: bool = False
    """Whether a sandbox that runs the setup must start without this directory."""
    find_inherited: Callable[[Path], Sequence[Path]] = lambda _checkout: ()
    """Return the package directories above the checkout that its commands can load."""
    list_sources: Callable[[Path], Iterable[Path]] = lambda _prefix: ()
    """Return the paths from which a runtime with the given prefix loads packages."""


type ImportRedirector = Callable[[Sequence[Path], Path, Mapping[str, str]], dict[str, str]]


class SandboxSupport(Struct, frozen=True):
    """With the defaults, a sandbox gets a copy of each ignored file that is not source code.

    Path patterns are regexes for the last components of a path, as in `FilePatterns`.
    """

    runtimes: tuple[str, ...] = ()
    """Programs that belong in the cache key even if no command names them."""
    cache_directories: tuple[str, ...] = ()
    """Path patterns of tool caches, which are never copied and not part of the cache key."""
    build_output: tuple[str, ...] = ()
    """Path patterns of build artifacts, which are not copied to a sandbox with other code."""
    tool_output: tuple[str, ...] = ()
    """Path patterns of files that commands write but never read, such as logs."""
    secret_file_patterns: tuple[str, ...] = ()
    """Gitignore patterns of untracked files with secrets: `!name` adds, `directory/` skips."""
    serial_tools: tuple[str, ...] = ()
    """Regexes for programs that share a build directory with the tests."""
    global_installers: tuple[str, ...] = ()
    """Regexes for programs that install packages outside the repository."""
    package_directory: PackageDirectory | None = None
    get_required_setup: Callable[[Path, FileTree], Command | None] = lambda _root, _head: None
    """Return a setup command if the checkout has installed state that cannot be copied."""
    create_environment: Callable[[SandboxContext], dict[str, str]] = lambda _context: {}
    """Create the stack's files in a new sandbox, and return the variables to set there."""
    redirect_imports: ImportRedirector = lambda _worktrees, _root, _environment: {}
    """Return the variables that redirect editable installs of any worktree to the sandbox."""
    list_compiled_copies: Callable[[Path], Iterable[Path]] = lambda _source: ()
    """Return the cache files that an interpreter opens instead of the given source file."""
    logged_extensions: tuple[str, ...] = ()
    """The extensions of the modules that the stack's sandbox hook logs for `checkout_reads.py`."""
    loads_other_worktree: Callable[[Path, Sequence[Path]], bool] = lambda _root, _worktrees: False
    """Return whether the checkout would run another worktree's code, which requires a sandbox."""
