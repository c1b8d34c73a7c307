"""Identifies vendored and generated files. Only the base branch can mark a file as such."""

import posixpath
from collections.abc import Iterator
from functools import cache, cached_property

from gate.model.change import Change, FileChange, FileVersion
from gate.model.roles import is_vendored
from gate.model.tree import decode_source, walk_up
from gate.plugins.registry import Registry
from gate.support.code_text import compile_regex
from gate.support.errors import GateError
from gate.support.patterns import PathPatterns

_HEADER_LENGTH = 1000
_MAX_BYTES_PER_CHARACTER = 4
_GENERATED_HEADER = (
    r"(?im)^[ \t]*(?:#|//|/?\*|--|<!--|\"\"\").{0,80}"
    r"(?:@generated|generated\b.{0,120}do not (?:edit|modify)"
    r"|auto-?generated (?:by|file|from|code)"
    r"|(?:file|code) (?:is|was) (?:auto(?:matically)?[ -]?)?generated)"
)
_LINGUIST_ATTRIBUTE = r"(?P<unset>[-!])?linguist-(?:generated|vendored)(?:=(?P<value>\w+))?"


class GeneratedFiles:
    """The set of changed files that the code rules skip."""

    def __init__(self, change: Change, registry: Registry) -> None:
        self._base_tip = change.base_tip
        self._roles = registry.roles
        self._get_language = registry.get_language
        self._get_attribute_patterns = cache(self._read_attribute_patterns)

    def __contains__(self, file: FileChange) -> bool:
        # Both paths of a rename must qualify, or moving a file would exempt it.
        if all(self._is_vendored(path) or self._has_attribute(path) for path in file.paths):
            return True
        if not file.old:
            return False
        if all(map(self._roles.has_generated_name, file.paths)):
            return True
        if self._is_minified(file.old) and (not file.new or self._is_minified(file.new)):
            return True
        is_text = not file.is_binary or self._roles.is_source(file.path)
        return is_text and _has_generated_header(file.old)

    def _is_vendored(self, path: str) -> bool:
        """Return whether `path` is in a vendor or bundle directory that exists on the base."""
        return self._has_vendored_path(path) and any(
            self._has_vendored_path(f"{directory}/") and directory in self._base_directories
            for directory in _iter_parents(path)
        )

    def _has_vendored_path(self, path: str) -> bool:
        return is_vendored(path) or self._roles.is_bundled(path)

    @cached_property
    def _base_directories(self) -> set[str]:
        """The directories above the base's vendored and bundled files."""
        paths = filter(self._has_vendored_path, self._base_tip.paths)
        return {directory for path in paths for directory in _iter_parents(path)}

    def _has_attribute(self, path: str) -> bool:
        return any(
            path.removeprefix(f"{directory}/") in patterns
            for directory in _iter_parents(path)
            if (patterns := self._get_attribute_patterns(directory))
        )

    def _read_attribute_patterns(self, directory: str) -> PathPatterns:
        entries = []
        text = self._base_tip.read_text(posixpath.join(directory, ".gitattributes"))
        for line in text.split("\n"):
            match = compile_regex(_LINGUIST_ATTRIBUTE).search(line)
            if match and not line.lstrip().startswith("#"):
                negation = "!" if match["unset"] or match["value"] == "false" else ""
                entries.append(negation + line.split()[0])
        try:
            return PathPatterns(entries)
        except GateError:  # git also ignores invalid patterns
            return PathPatterns()

    def _is_minified(self, version: FileVersion) -> bool:
        language = self._get_language(version.path)
        if not language or not language.is_minified or self._roles.is_test_module(version.path):
            return False
        return language.is_minified(version)


def _has_generated_header(version: FileVersion) -> bool:
    data = version.read_bytes()[: _HEADER_LENGTH * _MAX_BYTES_PER_CHARACTER]
    header = decode_source(data)[:_HEADER_LENGTH]
    return "generated" in header.lower() and bool(compile_regex(_GENERATED_HEADER).search(header))


def _iter_parents(path: str) -> Iterator[str]:
    return walk_up(posixpath.dirname(path))
