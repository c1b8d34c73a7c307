"""Finds the settings of one directory that became less strict. Moved settings are not reported."""

from collections.abc import Iterator, Mapping

from gate.analysis.settings.commands import parse_step
from gate.analysis.settings.compare_commands import Loosening, compare_options
from gate.analysis.settings.setting_change import DirectorySettings, SettingChange
from gate.analysis.settings.setting_comparators import COMPARATORS
from gate.analysis.settings.settings_files import Settings, get_tool_name
from gate.model.change import Change
from gate.model.facts.settings import LoosenedSetting, SettingKind
from gate.plugins.settings import SettingsCatalog, Step


def compare_settings(
    catalog: SettingsCatalog,
    change: Change,
    directory_path: str,
    before: Mapping[str, Settings],
    after: Mapping[str, Settings],
) -> Iterator[Loosening]:
    """`before` and `after` map the changed files in `directory_path` to their settings."""
    old, new = _merge_settings(before), _merge_settings(after)
    directory = DirectorySettings(directory_path, old, new, change, catalog)
    tools = _select_comparable_tools(directory, has_remaining_files=bool(after))
    for key in old | new:
        setting = SettingChange(key, old.get(key, []), new.get(key, []), directory)
        if setting.old_values != setting.new_values and setting.tool in tools:
            path = next(path for files in (after, before) for path in files if key in files[path])
            yield from _compare_setting(catalog, setting, path)


def _select_comparable_tools(
    directory: DirectorySettings, *, has_remaining_files: bool
) -> set[str]:
    """Return the tools whose old and new settings are compared.

    This excludes a linter that is configured for the first time or is replaced by another.
    """
    catalog = directory.catalog
    old_tools = set(map(get_tool_name, directory.old))
    tools = {
        tool
        for tool in map(get_tool_name, directory.new)
        if tool in old_tools or catalog.get_traits(tool).runs_without_settings
    }
    if has_remaining_files:
        added_tool_keys = (key for key in directory.new if get_tool_name(key) not in old_tools)
        if not any(map(catalog.classify_key, added_tool_keys)):
            tools |= old_tools
    elif not directory.path:
        # A subdirectory whose code remains has `has_remaining_files`, from its parents' settings.
        tools |= {tool for tool in old_tools if not catalog.get_traits(tool).default_file}
    return tools


def _compare_setting(
    catalog: SettingsCatalog, setting: SettingChange, path: str
) -> Iterator[Loosening]:
    old_values, new_values = tuple(setting.old_values), tuple(setting.new_values)
    name = "per-file-ignores" if setting.file_pattern else setting.key.rpartition(".")[2]
    for kind in catalog.classify_key(setting.key):
        if kind is SettingKind.ARGUMENTS:
            old_commands, new_commands = (
                parse_step(catalog, Step(" ".join([setting.tool, *arguments]).replace("\n", " ")))
                for arguments in (old_values, new_values)
            )
            for old, new in zip(old_commands, new_commands, strict=False):
                yield from compare_options(old, new, path)
        elif (details := COMPARATORS[kind](setting)) is not None:
            check = LoosenedSetting(
                kind, path, setting.tool, setting.key, name, old_values, new_values, tuple(details)
            )
            search_terms = (name, name.replace("_", "-"), *setting.added_values)
            old_option = " ".join([name, *old_values]).removesuffix(" true")
            yield Loosening(check, search_terms, "" if new_values else old_option)
            return


def _merge_settings(files: Mapping[str, Settings]) -> Settings:
    merged: Settings = {}
    for settings in files.values():
        for key, values in settings.items():
            merged.setdefault(key, []).extend(values)
    return merged
