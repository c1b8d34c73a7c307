"""Splits a change into test files and production files, so that each can be applied alone."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from gate.execution.comparison import settings
from gate.execution.comparison.added_tests import only_adds_tests
from gate.execution.comparison.test_data import find_test_data
from gate.execution.comparison.unparsed_definitions import find_removed_definitions
from gate.model.change import Change, FileChange, FileVersion
from gate.model.outline import Definition, Outline
from gate.model.policy import Command
from gate.model.tree import TreeEntry
from gate.plugins.comparison import InlineTestContext
from gate.support.code_text import compile_regex, extract_words
from gate.syntax.index import SyntaxIndex

type Overlay = dict[str, TreeEntry | str | None]
"""By path: the entry or text to write, or None to delete the file."""

_SCRIPT_PATH = r"^(?!src/|lib/).*\.(?:sh|bash)$|(?:^|/)(?:scripts?|ci|tools)/[^/]*(?:test|check)"
_ATTRIBUTE_ASSIGNMENT = r"[\w.]+\.\w+\s*=[^=]"


def collect_words(texts: Iterable[str]) -> set[str]:
    return extract_words("\n".join(texts))


class ChangePartition:
    def __init__(self, change: Change, index: SyntaxIndex, command: Command) -> None:
        self._change = change
        self._roles = change.roles
        self._index = index
        self._registry = index.registry
        self._stacks = [ecosystem.comparison for ecosystem in index.registry.ecosystems]
        self._command = command
        self._inline_context = InlineTestContext(
            self._get_outline, cache(self._occurs_in_test_configuration)
        )

    @cached_property
    def test_files(self) -> list[FileChange]:
        """Tests, their data and fixtures, the runner's settings, and the script that calls it."""
        return list(filter(self._is_test_file, self._change.files))

    @cached_property
    def edited_test_files(self) -> list[FileChange]:
        """The `test_files` that can affect the base's tests, unlike one that only gains tests."""
        return [
            file
            for file in self.test_files
            if file in self.test_support_files or (file.old and not self._only_adds_tests(file))
        ]

    @cached_property
    def production_files(self) -> list[FileChange]:
        """Code that is not in `test_files`, and the manifests whose dependencies changed."""
        test_only = {file.path for file in self.test_files if not self._changes_dependencies(file)}
        code_files = (file for file in self._change.files if self._roles.is_code(file.path))
        return [file for file in code_files if file.path not in test_only]

    @cached_property
    def inline_test_files(self) -> list[FileChange]:
        """The production files whose inline tests, doctests or test registrations changed."""
        return [
            file
            for file in self.production_files
            if self._merge_inline_tests(code=file.new, tests=file.old)
            or self._merge_inline_tests(code=file.old, tests=file.new)
        ]

    @cached_property
    def test_support_files(self) -> list[FileChange]:
        """The `test_files` that can affect tests in other files."""
        return [file for file in self.test_files if not self._is_isolated_test_module(file)]

    @cached_property
    def changed_names(self) -> frozenset[str]:
        """The names of the production definitions that have an added or removed line."""
        return frozenset(
            definition.name
            for file in self.production_files
            for version, line_numbers in (
                (file.old, file.removed_line_numbers),
                (file.new, file.added_line_numbers),
            )
            for definition in self._list_definitions(version)
            if not line_numbers.isdisjoint(definition.lines)
        )

    @cached_property
    def modifies_existing_code(self) -> bool:
        """Whether the change does more to production code than add definitions."""
        files = self.production_files
        if any(file.removed_line_numbers for file in files):
            return True
        old_definitions = (d for file in files for d in self._list_definitions(file.old))
        return any(definition.name in self.changed_names for definition in old_definitions)

    @cached_property
    def changed_modules(self) -> frozenset[str]:
        paths = (path for file in self.production_files for path in file.paths)
        return frozenset(map(self._get_module_name, paths))

    @cached_property
    def affected_names(self) -> frozenset[str]:
        """The names of the changed modules and of all their definitions."""
        definitions = (d for f in self.production_files for d in self._list_definitions(f.new))
        return self.changed_modules.union(definition.name for definition in definitions)

    @cached_property
    def removed_names(self) -> frozenset[str]:
        """The names of the production definitions and modules that were removed or renamed."""
        files = self.production_files
        old_names = set(self._iter_qualified_names(file.old for file in files))
        new_names = set(self._iter_qualified_names(file.new for file in files))
        removed = {qualified_name[-1] for qualified_name in old_names - new_names}
        for file in files:
            if self._roles.is_source(file.path) and not self._index.get_language(file.path):
                removed |= find_removed_definitions(file)
        # A file that grew too large to parse has no outline, so any word in it may be a definition.
        unparsed_texts = (f.new.read_text() for f in files if f.new and self.became_unparseable(f))
        return frozenset(removed - collect_words(unparsed_texts))

    @cached_property
    def removed_words(self) -> set[str]:
        """The words that occur in removed production lines and in no added production line."""
        files = self.production_files
        removed_lines = (line for file in files for line in file.get_removed_lines().values())
        added_lines = (line for file in files for line in file.get_added_lines().values())
        return collect_words(removed_lines) - collect_words(added_lines)

    def became_unparseable(self, file: FileChange) -> bool:
        """Return whether the new version exceeds the parser's limits and the old one did not."""
        return bool(file.new and not self._get_outline(file.new) and self._get_outline(file.old))

    def get_base_test_overlay(self) -> Overlay:
        """Return the edits that replace the head's tests with the base's."""
        overlay: Overlay = {file.new.path: None for file in self.test_files if file.new}
        for file in self.test_files:
            if file.old:
                restored_text = settings.restore_test_keys(file, self._registry)
                overlay[file.old.path] = restored_text or file.old.entry
            elif self._roles.is_manifest(file.path):
                del overlay[file.path]  # a new package does not build without its manifest
        for file in self.inline_test_files:
            if file.new and (text := self._merge_inline_tests(code=file.new, tests=file.old)):
                overlay[file.path] = text
        return overlay

    def get_head_test_overlay(self) -> Overlay:
        """Return the edits that replace the base's tests with the head's."""
        files = [file for file in self.test_files if not self._roles.is_manifest(file.path)]
        overlay: Overlay = {file.old.path: None for file in files if file.old}
        overlay |= {file.new.path: file.new.entry for file in files if file.new}
        for file in self.inline_test_files:
            if file.old and (text := self._merge_inline_tests(code=file.old, tests=file.new)):
                overlay[file.old.path] = text
        return overlay

    def _is_test_file(self, file: FileChange) -> bool:
        changes_test_settings = settings.changes_test_settings(file, self._registry)
        if self._is_task_runner_script(file.path):
            return changes_test_settings and file.path in self._recipe_paths
        return changes_test_settings or any(
            self._roles.is_test(path)
            or self._is_launcher(path)
            or self._is_runner_hook(path)
            or path in self._test_data
            for path in file.paths
        )

    def _is_task_runner_script(self, path: str) -> bool:
        """Return whether `path` is a task runner's build script, such as a Makefile."""
        name = posixpath.basename(path)
        is_recipe_file = any(name in names for names in self._recipe_files.values())
        return is_recipe_file and settings.is_build_script(path, self._registry)

    def _is_launcher(self, path: str) -> bool:
        """Return whether the command names `path`, directly or through a script or recipe."""
        if path in self._extract_paths(self._command.run or ""):
            return True
        recipes = map(self._change.base.read_text, self._recipe_paths)
        is_script = compile_regex(_SCRIPT_PATH).search(path) is not None
        return is_script and any(path in self._extract_paths(recipe) for recipe in recipes)

    def _is_runner_hook(self, path: str) -> bool:
        regexes = (compile_regex(hook) for stack in self._stacks for hook in stack.runner_hooks)
        return any(regex.fullmatch(posixpath.basename(path)) for regex in regexes)

    @cached_property
    def _test_data(self) -> set[str]:
        return find_test_data(self._change)

    @cached_property
    def _recipe_files(self) -> dict[str, tuple[str, ...]]:
        return dict(item for stack in self._stacks for item in stack.recipe_files.items())

    @cached_property
    def _recipe_paths(self) -> set[str]:
        """The scripts that the command names, and the files of the task runners that it calls."""
        script = self._command.run or ""
        names = (n for word in extract_words(script) for n in self._recipe_files.get(word, ()))
        return self._extract_paths(" ".join([script, *names]))

    def _extract_paths(self, text: str) -> set[str]:
        words = re.findall(r"[\w./-]+", text)
        return {posixpath.normpath(posixpath.join(self._command.cwd, word)) for word in words}

    def _changes_dependencies(self, file: FileChange) -> bool:
        is_manifest = self._roles.is_manifest(file.path)
        return is_manifest and settings.changes_dependencies([file], self._registry)

    def _is_isolated_test_module(self, file: FileChange) -> bool:
        outline = self._get_outline(file.old or file.new)
        has_tests = bool(outline.tests) if outline else self._roles.is_test_module(file.path)
        patterns = (pattern for stack in self._stacks for pattern in stack.global_effects)
        global_effect = compile_regex("|".join([_ATTRIBUTE_ASSIGNMENT, *patterns]))
        return has_tests and not any(map(global_effect.match, file.get_added_lines().values()))

    def _only_adds_tests(self, file: FileChange) -> bool:
        old, new = self._get_outline(file.old), self._get_outline(file.new)
        return bool(old and new and only_adds_tests(file, old, new))

    def _get_outline(self, version: FileVersion | None) -> Outline | None:
        return self._index.get_outline(version.tree, version.path) if version else None

    def _get_module_name(self, path: str) -> str:
        directory, name = posixpath.split(path)
        if directory and any(name in stack.package_files for stack in self._stacks):
            name = posixpath.basename(directory)
        return name.partition(".")[0]

    def _list_definitions(self, version: FileVersion | None) -> list[Definition]:
        """List the definitions outside inline tests."""
        if not (outline := self._get_outline(version)):
            return []
        test_line_numbers = {number for region in outline.test_regions for number in region}
        return [d for d in outline.definitions if d.lines.start not in test_line_numbers]

    def _iter_qualified_names(
        self, versions: Iterable[FileVersion | None]
    ) -> Iterator[tuple[str, ...]]:
        for version in filter(None, versions):
            yield (self._get_module_name(version.path),)
            yield from ((*d.scope, d.name) for d in self._list_definitions(version))

    def _merge_inline_tests(
        self, *, code: FileVersion | None, tests: FileVersion | None
    ) -> str | None:
        texts = (s.merge_inline_tests(code, tests, self._inline_context) for s in self._stacks)
        return next(filter(None, texts), None)

    def _occurs_in_test_configuration(self, word: str) -> bool:
        roles = self._roles
        return word in (self._command.run or "") or any(
            roles.is_test_settings(path) or roles.is_test(path) or path in self._recipe_paths
            for path in self._change.base.find_files_containing([word])
        )
