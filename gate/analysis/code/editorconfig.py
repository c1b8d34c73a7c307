"""Resolves the `.editorconfig` settings of a path."""

import posixpath
from contextlib import suppress
from functools import cache

from msgspec import Struct

from gate.model.tree import FileTree, walk_up
from gate.support.errors import GateError
from gate.support.patterns import PathPatterns


class _ConfigFile(Struct, frozen=True):
    is_root: bool
    sections: list[tuple[PathPatterns, dict[str, str]]]


class EditorConfig:
    def __init__(self, tree: FileTree) -> None:
        self._load_file = cache(lambda path: _parse_file(tree.read_text(path)))

    def get_settings(self, path: str) -> dict[str, str]:
        """Merge the sections that match `path`. Nearer files and later sections take precedence."""
        settings: dict[str, str] = {}
        for directory in walk_up(posixpath.dirname(path)):
            file = self._load_file(posixpath.join(directory, ".editorconfig"))
            for patterns, values in reversed(file.sections):
                if path.removeprefix(f"{directory}/") in patterns:
                    settings = values | settings
            if file.is_root:
                break
        return settings


def _parse_file(text: str) -> _ConfigFile:
    preamble: dict[str, str] = {}
    values, sections = preamble, []
    for line in map(str.strip, text.split("\n")):
        if line.startswith("[") and line.endswith("]"):
            values = {}
            with suppress(GateError):  # editors also ignore a section with an invalid pattern
                sections.append((PathPatterns([line[1:-1].replace("**.", "**/*.")]), values))
        elif "=" in line and not line.startswith(("#", ";")):
            key, _, value = line.lower().partition("=")
            values[key.strip()] = value.strip()
    return _ConfigFile(preamble.get("root") == "true", sections)
