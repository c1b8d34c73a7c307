"""Compares the base's and the head's versions of the scripts and settings that define checks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from posixpath import dirname, join, normpath
from typing import NamedTuple

from gate.analysis.context import AnalysisContext
from gate.analysis.settings.commands import read_commands
from gate.analysis.settings.compare_commands import Loosening, compare_commands, compare_test_paths
from gate.analysis.settings.compare_settings import compare_settings
from gate.analysis.settings.deleted_settings import find_replacing_settings
from gate.analysis.settings.settings_files import Settings, parse_settings
from gate.model.change import Change, FileChange, FileVersion
from gate.model.facts.settings import (
    CheckCommand,
    LoosenedCheck,
    LoosenedCommand,
    LoosenedSetting,
    UnreadableSettings,
)
from gate.model.roles import is_doc, is_example, is_sample, is_workflow
from gate.plugins.settings import SettingsCatalog
from gate.support.config_files import normalize_words
from gate.support.errors import GateError


class _FileContents(NamedTuple):
    commands: list[CheckCommand]
    settings: Settings


type _Versions[T] = tuple[dict[str, T], dict[str, T]]
"""A value for each file's path, before and after the change."""


def find_loosened_checks(context: AnalysisContext) -> tuple[LoosenedCheck, ...]:
    if not context.policy.is_enabled("checks-loosened"):
        return ()
    return tuple(
        _ChecksComparison(context.change, context.registry.settings).find_loosened_checks()
    )


class _ChecksComparison:
    def __init__(self, change: Change, catalog: SettingsCatalog) -> None:
        self._change = change
        self._catalog = catalog
        self._added_words_by_path: dict[str, str] = {}
        self._commands_by_package: dict[str, _Versions[list[CheckCommand]]] = defaultdict(
            lambda: ({}, {})
        )
        self._settings_by_directory: dict[str, _Versions[Settings]] = defaultdict(lambda: ({}, {}))

    def find_loosened_checks(self) -> Iterator[LoosenedCheck]:
        for file in self._change.files:
            if any(map(self._defines_checks, file.paths)):
                old = None
                try:
                    old = self._read_file(file.old)
                    self._add_file(file, old, self._read_file(file.new))
                except GateError as error:
                    yield UnreadableSettings(file.path, str(error), old is not None)
        for check, search_terms, removed_option in dict.fromkeys(self._compare_files()):
            is_moved = removed_option and self._is_option_moved(removed_option, check.path)
            is_implied = self._is_option_implied(check, removed_option)
            if not (is_moved or is_implied or self._runs_deleted_script(check)):
                line = _find_line(self._change.by_path[check.path], search_terms)
                yield check._replace(line=line)

    def _defines_checks(self, path: str) -> bool:
        if not (self._catalog.script_readers.get(path) or self._catalog.settings_files.get(path)):
            return False
        if is_sample(path) or is_example(path):
            return False
        # A documentation directory's own build files are not checks of the project.
        is_config = self._change.roles.is_source(path) or re.search(r"(?:config|rc)\.\w+$", path)
        return bool(is_config) or not is_doc(path)

    def _read_file(self, version: FileVersion | None) -> _FileContents | None:
        if not (version and version.is_regular):
            return None
        data = version.read_bytes()
        commands = read_commands(self._catalog, data, version.path)
        return _FileContents(commands, parse_settings(self._catalog, data, version.path))

    def _add_file(
        self, file: FileChange, old: _FileContents | None, new: _FileContents | None
    ) -> None:
        path = file.path
        added_lines = (line.partition("#")[0] for line in file.get_added_lines().values())
        self._added_words_by_path[path] = normalize_words(" ".join(added_lines))
        for side, contents in enumerate((old, new)):
            # Only a workflow runs by itself. Deleting any other script makes its caller fail.
            if contents and (file.new or is_workflow(path)):
                self._commands_by_package[_get_package(path)][side][path] = contents.commands
            if contents and (contents.settings or self._catalog.settings_files.get(path)):
                self._settings_by_directory[dirname(path)][side][path] = contents.settings
        if old and old.settings and not new:
            settings = find_replacing_settings(self._catalog, self._change, path, old.settings)
            if settings is not None:
                self._settings_by_directory[dirname(path)][1][path] = settings

    def _compare_files(self) -> Iterator[Loosening]:
        for before, after in self._commands_by_package.values():
            yield from compare_commands(self._catalog, before, after, self._runs_in_any_workflow)
            yield from compare_test_paths(before, after, self._change.head)
        for directory, (old, new) in self._settings_by_directory.items():
            if old or self._change.base.list_files(directory):  # A new package loosens nothing.
                yield from compare_settings(self._catalog, self._change, directory, old, new)

    def _is_option_moved(self, option: str, old_path: str) -> bool:
        """Return whether a script or settings file other than `old_path` adds `option`."""
        words = normalize_words(option)
        return any(
            words in added_words and f"{words}false " not in added_words
            for path, added_words in self._added_words_by_path.items()
            if path != old_path and _get_package(path) in ("", _get_package(old_path))
        )

    def _is_option_implied(self, check: LoosenedCommand | LoosenedSetting, option: str) -> bool:
        """Return whether a setting, or the tool's strict mode, replaces a `--strict-*` option."""
        if not (isinstance(check, LoosenedCommand) and check.new and option.startswith("--strict")):
            return False
        keys = [f"{check.old.tool}.{name}" for name in ("strict", option[2:].replace("-", "_"))]
        return "--strict" in check.new.text.split() or any(
            "true" in settings.get(key, ())
            for _, settings_by_path in self._settings_by_directory.values()
            for path, settings in settings_by_path.items()
            if _get_package(check.path) in ("", _get_package(path))
            for key in keys
        )

    def _runs_deleted_script(self, check: LoosenedCommand | LoosenedSetting) -> bool:
        """Return whether a task is removed with the file that it ran. CI need not have run it."""
        if not isinstance(check, LoosenedCommand) or not self._change.roles.is_manifest(check.path):
            return False
        file = self._change.by_path.get(normpath(join(dirname(check.path), check.old.tool)))
        return bool(file and not file.new)

    def _runs_in_any_workflow(self, old_path: str, tool: str) -> bool:
        return is_workflow(old_path) and tool in self._workflow_tools

    @cached_property
    def _workflow_tools(self) -> set[str]:
        """The tools that the head's workflows run without a bypass."""
        head, tools = self._change.head, set[str]()
        for path in filter(is_workflow, head.list_files(".github/workflows")):
            with suppress(GateError):
                commands = read_commands(self._catalog, head.read(path) or b"", path)
                tools.update(command.tool for command in commands if not command.bypasses)
        return tools


def _get_package(path: str) -> str:
    """Return the package directory of `path`, which is "" for CI files and the root's scripts.

    A check counts as moved only within one package.
    """
    return "" if path.startswith((".", "ci/", "script")) else dirname(path)


def _find_line(file: FileChange, search_terms: tuple[str, ...]) -> int | None:
    lines = file.get_added_lines().items()
    numbers = (number for term in search_terms for number, text in lines if term in text)
    return next(numbers, file.first_line)
