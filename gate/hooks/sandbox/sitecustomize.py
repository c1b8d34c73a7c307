"""Redirects imports from the checkout to the sandbox, in each Python process of a sandbox.

An editable install refers to the checkout through a path or an import hook, and a regular install
contains a copy of it. Either would make the base import the pull request's code.

It runs on the project's interpreter, which may be older than the gate's.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any

# All worktrees of the repository. The longest path comes first, since one can contain another.
WORKTREES = sorted(
    map(Path, filter(None, os.environ.get("SCOREGATE_WORKTREES", "").split("\n"))),
    key=lambda worktree: -len(worktree.parts),
)
SANDBOX = Path(os.environ.get("SCOREGATE_SANDBOX", os.devnull))


def map_to_sandbox(path: str) -> str:
    real_path = Path(os.path.realpath(path))
    worktree = next(
        (root for root in WORKTREES if root == real_path or root in real_path.parents), None
    )
    if worktree is None or worktree == SANDBOX:
        return path
    is_in_environment = {"site-packages", "dist-packages"} & set(real_path.parts) or any(
        (parent / "pyvenv.cfg").exists() or (parent / "conda-meta").exists()
        for parent in real_path.parents
        if worktree in parent.parents
    )
    return path if is_in_environment else str(SANDBOX / real_path.relative_to(worktree))


def find_installed_source_roots() -> list[str]:
    """Return the source roots, in the sandbox, of the projects with a non-editable install."""
    roots = []
    for directory in sys.path:
        for metadata_file in Path(directory).glob("*.dist-info/direct_url.json"):
            if b"file:" in metadata_file.read_bytes():
                import json
                from urllib.parse import unquote, urlparse

                origin = json.loads(metadata_file.read_bytes())
                source = unquote(urlparse(origin["url"]).path)
                if (
                    not origin.get("dir_info", {}).get("editable")
                    and map_to_sandbox(source) != source
                ):
                    roots += [str(Path(map_to_sandbox(source), "src")), map_to_sandbox(source)]
    return roots


class RedirectingFinder:
    """Wraps the meta path finder of an editable install, and maps its results to the sandbox."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: ModuleSpec | None = self._finder.find_spec(name, path, target)
        if not (spec and spec.origin) or map_to_sandbox(spec.origin) == spec.origin:
            return spec
        origin = map_to_sandbox(spec.origin)
        return spec_from_file_location(name, origin) if Path(origin).exists() else None


class ModuleLogger:
    """An audit hook that logs the opened modules, where the gate cannot watch the checkout."""

    def __init__(self, log: str) -> None:
        self._log = log
        self._open = open  # bound now, because tests patch it

    def handle_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        try:
            if event == "open":
                path = os.fsdecode(arguments[0])
                if path.endswith((".py", ".pyc")) and "site-packages" not in path:
                    self._write_line(os.path.abspath(path))  # noqa: PTH100 - no system calls
            elif event == "subprocess.Popen" and self._starts_without_hook(*arguments):
                self._write_line("unobserved")
        except Exception:  # an exception would abort the audited call
            return

    def _write_line(self, line: str) -> None:
        with self._open(self._log, "ab", buffering=0) as file:
            file.write(os.fsencode(f"{line}\n"))

    def _starts_without_hook(self, program: Any, argv: Any, _cwd: Any, environment: Any) -> bool:
        from itertools import takewhile
        from shutil import which

        program = Path(which(os.fsdecode(program)) or "")
        # The sandbox's virtual environments load the hook from a `.pth` file.
        if not program.name.startswith("python") or Path(self._log).parent in program.parents:
            return False
        options = takewhile(lambda word: word.startswith("-"), map(os.fsdecode, argv[1:]))
        variables = os.environ if environment is None else environment
        is_isolated = any("I" in option or "E" in option for option in options)
        return is_isolated or "SCOREGATE_SANDBOX" not in variables


def log_opened_modules() -> None:
    log = os.path.realpath(Path(os.environ.get("TMPDIR", "/"), "../opened-modules.log"))
    # One process can load this file under several names.
    if hasattr(sys, "addaudithook") and Path(log).exists() and "_scoregate" not in vars(sys):
        logger = vars(sys)["_scoregate"] = ModuleLogger(log)
        sys.addaudithook(logger.handle_event)


def run_shadowed_module(search_paths: list[str]) -> None:
    spec = PathFinder.find_spec(__name__, search_paths)
    if spec and spec.origin:
        from runpy import run_path

        run_path(spec.origin)


HOOK_DIRECTORY = str(Path(__file__).parent)
REMAINING_PATHS = (
    sys.path[len(sys.path) - sys.path[::-1].index(HOOK_DIRECTORY) :]
    if HOOK_DIRECTORY in sys.path
    else []
)

sys.path[:] = [map_to_sandbox(entry) if Path(entry).is_absolute() else entry for entry in sys.path]
sys.path[:0] = find_installed_source_roots()
sys.meta_path[:] = [
    RedirectingFinder(finder) if "editable" in repr(finder).lower() else finder
    for finder in sys.meta_path
]
log_opened_modules()
if __name__ in ("sitecustomize", "usercustomize"):
    run_shadowed_module(REMAINING_PATHS)
