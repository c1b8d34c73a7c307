"""The definitions that a change adds, edits and removes, and the files that mention a name."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import islice

from msgspec import Struct

from gate.analysis.references.module import MAX_HEADER_LINE_LENGTH, Module, Symbol
from gate.analysis.references.term_search import TermSearch
from gate.model.change import Change, FileChange
from gate.model.facts.references import CandidateLimit
from gate.model.outline import Definition
from gate.model.roles import compile_path_predicate, is_doc, is_example, is_sample
from gate.plugins.api import Distribution, ProjectModules
from gate.plugins.declarations import ProjectSources
from gate.support.code_text import extract_words
from gate.syntax.index import SyntaxIndex

_MAX_SIGNATURE_LINES = 100

is_standalone_program = compile_path_predicate(r"(?:scripts?|bench\w*|support|mocks?|\.\w+)/.*")
"""Run or copied by itself, so it neither serves the project's users nor shares its code."""


class EditedModule(Struct, frozen=True, dict=True):
    file: FileChange
    old: Module
    new: Module | None
    """None if the file is deleted."""

    @cached_property
    def added_words(self) -> set[str]:
        """An added line can provide a name in another form: an import, an alias or an attribute."""
        return extract_words("\n".join(self.file.get_added_lines().values()))


class TreeSymbols:
    """The modules and packages of one tree."""

    def __init__(self, sources: ProjectSources, syntax: SyntaxIndex) -> None:
        self.tree = tree = sources.tree
        self._syntax = syntax
        self.modules = ProjectModules(
            tree, cache(partial(syntax.get_outline, tree)), sources.resolve_import
        )
        self._distributions: dict[type[Distribution], Distribution] = {}
        self.get_module = cache(self._read_module)

    def get_distribution(self, path: str) -> Distribution:
        """Return the distribution of the language of the file at `path`."""
        language = self._syntax.get_language(path)
        distribution_class = (
            language.api.distribution if language and language.api else Distribution
        )
        if distribution_class not in self._distributions:
            self._distributions[distribution_class] = distribution_class(self.modules)
        return self._distributions[distribution_class]

    def _read_module(self, path: str) -> Module | None:
        """Return None if the file has a syntax error, since definitions may then be missing."""
        language = self._syntax.get_language(path)
        if not (language and language.api):
            return None
        outline = self.modules.get_outline(path)
        if not outline or outline.error_line:
            return None
        return Module(path, self.tree.read_text(path), outline, language.api)


class ReferenceIndex:
    def __init__(
        self, change: Change, syntax: SyntaxIndex, base: TreeSymbols, head: TreeSymbols
    ) -> None:
        self._change = change
        self._syntax = syntax
        self.base = base
        self.head = head
        self.search = TermSearch(change)
        self.exceeded_limits: list[CandidateLimit] = []
        self._may_edit_signatures = cache(self._has_edit_outside_bodies)

    def take_candidates[T](self, candidates: Iterable[T], limit: CandidateLimit) -> list[T]:
        """Return the first `limit.count` of `candidates`, and record `limit` if there are more."""
        selected = list(islice(candidates, limit.count + 1))
        if len(selected) > limit.count:
            self.exceeded_limits.append(limit)
        return selected[: limit.count]

    def is_production_code(self, path: str) -> bool:
        is_auxiliary = is_sample(path) or is_example(path) or is_doc(path)
        return not is_auxiliary and self._change.roles.is_application_code(path)

    @cached_property
    def production_files(self) -> list[FileChange]:
        """The changed production files in a supported language that are not generated."""
        return [
            file
            for file in self._change.files
            if self._syntax.get_language(file.path)
            and all(map(self.is_production_code, file.paths))
            and all(version.is_regular for version in (file.old, file.new) if version)
            and not self._syntax.is_generated(file)
        ]

    def iter_edited_files(self) -> Iterator[FileChange]:
        """Yield the production files that may lose a definition or have an edited signature."""
        files = (file for file in self.production_files if file.old)
        return (file for file in files if not file.new or self._may_edit_signatures(file.path))

    def iter_edited_modules(self, files: Iterable[FileChange]) -> Iterator[EditedModule]:
        """Parse the base's version of each of `files` on demand."""
        for file in files:
            old = self.base.get_module(file.paths[-1])
            new = self.head.get_module(file.path) if file.new else None
            if old and (new or not file.new):
                yield EditedModule(file, old, new)

    def iter_new_symbols(
        self, is_candidate: Callable[[Module, Symbol], bool]
    ) -> Iterator[tuple[Module, Symbol]]:
        """Yield the production definitions that are neither moved nor edits of existing ones."""
        for file in self.production_files:
            new_lines = self._syntax.get_new_lines(file)
            if not (new_lines and (module := self.head.get_module(file.path))):
                continue
            symbols = [s for s in module.symbols if s.line in new_lines and is_candidate(module, s)]
            old_words = extract_words(file.old.read_text()) if symbols and file.old else set()
            yield from ((module, symbol) for symbol in symbols if symbol.word not in old_words)

    def _has_edit_outside_bodies(self, path: str) -> bool:
        """Most edits are inside function bodies or only add code, so the base is not parsed."""
        file = self._change.by_path[path]
        outline = self._syntax.get_outline(self._change.head, path)
        if not (file.new and outline):
            return False
        functions = [definition for definition in outline.definitions if definition.is_function]
        lines = file.new.read_lines()
        deleted_lines = set(self._syntax.get_deleted_lines(file))
        for hunk, removed_lines in zip(file.hunks, file.removed_by_hunk, strict=True):
            start = hunk.added.start
            index = bisect_right(functions, start - 1, key=lambda function: function.lines.start)
            indentation = math.inf  # outside a function, any line can be part of a definition
            if index and start <= (function := functions[index - 1]).lines.stop:
                if _is_in_signature(function, lines, start):
                    return True
                indentation = _measure_indentation(
                    lines[function.lines.start - 1][:MAX_HEADER_LINE_LENGTH]
                )
            texts = deleted_lines.intersection(removed_lines)
            if any(_measure_indentation(text) <= indentation for text in texts):
                return True
        return False


def _is_in_signature(function: Definition, lines: list[str], line: int) -> bool:
    """Return whether `line` may precede the end of the parameter list of `function`."""
    depth, has_name = 0, False
    for number in range(function.lines.start, line)[:_MAX_SIGNATURE_LINES]:
        text = lines[number - 1][:MAX_HEADER_LINE_LENGTH]
        has_name = has_name or function.name in text
        depth += text.count("(") - text.count(")")
        if has_name and depth <= 0:
            return False
    return True


def _measure_indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
