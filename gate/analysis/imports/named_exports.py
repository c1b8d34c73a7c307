"""The base class of resolvers for languages whose outlines list the names that a module exports."""

import re
from abc import abstractmethod
from collections.abc import Collection
from functools import cache

from gate.model.change import FileChange
from gate.model.outline import Import
from gate.plugins.import_resolver import ImportResolver
from gate.plugins.project_index import ProjectIndex
from gate.support.code_text import compile_regex

_DYNAMIC_EXPORT = (
    r"__getattr__|(?:globals|locals)\(\)|sys\.modules|global_enum|(?<!\.)\bexec\("
    r"|\bmodule\.exports\b|\bexports\.\w|\bexport ="
)
_WILDCARD_IMPORT = r"\b(?:import|export|type) ?\*"
_POSSIBLE_EXPORT = r"[^\s#/)}\]]|\s++(?:[\w$]++ as )?[\w$]++,?$"
"""An unindented statement, or one name in a list. No other line can define an export."""
_DEFINITION_PREFIX = r"(?:(?:export|default|async) )*+(?:def|function|class) [\w$]+"
_MAX_REEXPORTED_FILES = 100


class NamedExportResolver(ImportResolver):
    def __init__(self, index: ProjectIndex, changed_paths: Collection[str] = ()) -> None:
        super().__init__(index, changed_paths)
        self._get_reexported_words = cache(self._collect_reexported_words)

    @abstractmethod
    def resolve_wildcard(self, path: str, statement: Import) -> list[str] | None:
        """List the files whose names the `*` import `statement` re-exports from the file `path`.

        The list is empty if they are unknown. Return None if it re-exports nothing.
        """

    def may_export(self, path: str, name: str) -> bool:
        outline = self.index.get_outline(path)
        if outline is None:
            return True
        names = self._get_reexported_words(path) if outline.exports is None else outline.exports
        return names is None or name in names

    def find_removed_exports(self, file: FileChange, base: ProjectIndex) -> set[str]:
        # Most edits cannot change the exports, so the base is not parsed for them.
        removed = {
            _truncate_definition(line)
            for line in file.get_removed_lines().values()
            if compile_regex(_POSSIBLE_EXPORT).match(line)
        }
        unindented = (line for line in file.get_added_lines().values() if not line[:1].isspace())
        if not removed or removed.issubset(map(_truncate_definition, unindented)):
            return set()
        old, new = base.get_outline(file.path), self.index.get_outline(file.path)
        if old and new and old.exports is not None and new.exports is not None:
            return set(old.exports - new.exports)
        return set()

    def _collect_reexported_words(self, module_file: str) -> set[str] | None:
        """Return every word in `module_file` and in the files that it re-exports with `*`.

        These include all of its exports. Return None if it may export any name.
        """
        words: set[str] = set()
        queue = [module_file]
        for path in queue:
            text = self.index.read_text(path)
            if (
                len(queue) > _MAX_REEXPORTED_FILES
                or not self.index.get_language(path)
                or compile_regex(_DYNAMIC_EXPORT).search(text)
            ):
                return None
            if compile_regex(_WILDCARD_IMPORT).search(text):
                if (outline := self.index.get_outline(path)) is None:
                    return None
                sources = [
                    self.resolve_wildcard(path, i) for i in outline.imports if "*" in i.names
                ]
                if [] in sources:
                    return None
                queue += sorted({file for files in sources for file in files or ()} - {*queue})
            words.update(re.findall(r"[\w$]+", text))
        return words if len(queue) > 1 else None


def _truncate_definition(line: str) -> str:
    """Truncate a definition after its name, since the rest does not affect what is exported."""
    match = compile_regex(_DEFINITION_PREFIX).match(line)
    return match[0] if match else line
