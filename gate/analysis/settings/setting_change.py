"""A change to one setting, and the directory that it applies to."""

import re
from functools import cached_property
from posixpath import splitext

from msgspec import Struct

from gate.analysis.settings.settings_files import Settings, get_tool_name
from gate.model.change import Change
from gate.model.facts.settings import SettingKind
from gate.plugins.settings import SettingsCatalog, ToolTraits

_PRESET_KEYS = ("plugins", "extends", "extend", "version")
_TEST_CLASS_SUFFIXES = ("Test", "Tests", "IT")


class DirectorySettings(Struct, frozen=True, dict=True):
    """The merged settings of one directory's changed files, before and after the change."""

    path: str
    old: Settings
    new: Settings
    change: Change
    catalog: SettingsCatalog

    @cached_property
    def existing_files(self) -> list[str]:
        """The files that are in both the base and the head, relative to the directory."""
        paths = self.change.head.list_files(self.path)
        return [p.removeprefix(f"{self.path}/") for p in paths if p in self.change.base.paths]


class SettingChange(Struct, frozen=True):
    key: str
    old_values: list[str]
    new_values: list[str]
    directory: DirectorySettings

    @property
    def tool(self) -> str:
        return get_tool_name(self.key)

    @property
    def traits(self) -> ToolTraits:
        return self.directory.catalog.get_traits(self.tool)

    @property
    def file_pattern(self) -> str:
        """For a key of the form `per-file-ignores.PATTERN`, the pattern."""
        return self.key.partition("ignores.")[2]

    @property
    def added_values(self) -> list[str]:
        return sorted(set(self.new_values) - set(self.old_values))

    @property
    def removed_values(self) -> list[str]:
        return sorted(set(self.old_values) - set(self.new_values))

    @property
    def adopts_preset(self) -> bool:
        """Whether the tool gains a preset or a new format, which makes its keys incomparable."""
        names = (*_PRESET_KEYS, *self.traits.preset_keys)
        keys = (self.tool, *(f"{self.tool}.{name}" for name in names))
        return any(map(self._get_added_values, keys))

    @property
    def enables_strict_mode(self) -> bool:
        return "true" in self._get_added_values(f"{self.tool}.{self.traits.strict_key}")

    def list_tests(self) -> list[str]:
        """List the tool's existing test files."""
        is_test_module = self.directory.change.roles.is_test_module
        return [
            path
            for path in self.directory.existing_files
            if re.search(self.traits.test_file_pattern, path)
            and (is_test_module(path) or splitext(path)[0].endswith(_TEST_CLASS_SUFFIXES))
        ]

    def collect_enabled_rules(self, settings: Settings) -> set[str]:
        """Return the rules that any of the tool's keys in `settings` enables."""
        return {
            rule
            for key, rules in settings.items()
            if get_tool_name(key) == self.tool
            and SettingKind.ENABLED_RULES in self.directory.catalog.classify_key(key)
            for rule in rules
        }

    def _get_added_values(self, key: str) -> set[str]:
        return set(self.directory.new.get(key, ())) - set(self.directory.old.get(key, ()))
