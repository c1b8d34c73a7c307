"""Finds the other parts of a repository that a project in a subdirectory depends on."""

import posixpath
import re
from collections.abc import Iterator

from gate.model.roles import FileRoles
from gate.model.tree import FileTree

_PARENT_PATH = r"(?<![\w./])\.\.(?:/[\w.@-]*+)*+(?!\.)"


def list_input_patterns(directory: str, tree: FileTree, roles: FileRoles) -> tuple[str, ...]:
    """Return patterns for `directory` and its path dependencies, or none if it needs the root."""
    paths = [directory]
    for path in paths:  # grows with each dependency that is found
        for dependency in _find_dependencies(path, tree, roles):
            if dependency == ".":
                return ()
            if not any(f"{dependency}/".startswith(f"{known}/") for known in paths):
                paths.append(dependency)
    return tuple(f"/{path}/" for path in paths)


def _find_dependencies(directory: str, tree: FileTree, roles: FileRoles) -> Iterator[str]:
    """Yield each directory that a manifest in `directory` names with `..`."""
    for name in tree.directories[directory]:
        if roles.is_manifest(manifest := f"{directory}/{name}"):
            for relative_path in re.findall(_PARENT_PATH, tree.read_text(manifest)):
                path = posixpath.normpath(f"{directory}/{relative_path}")
                if path == "." or path in tree.directories:
                    yield path
