"""Finds the settings that apply after a settings file is deleted."""

from contextlib import suppress
from posixpath import basename, dirname, join

from gate.analysis.settings.settings_files import Settings, get_tool_name, parse_settings
from gate.model.change import Change
from gate.model.facts.settings import SettingKind
from gate.model.tree import walk_up
from gate.plugins.settings import SettingsCatalog
from gate.support.errors import GateError

_INHERITED_KINDS = {SettingKind.STRICT_FLAG, SettingKind.ENABLED_RULES, SettingKind.MINIMUM}
"""A parent's exclusions may have applied before, and its patterns are relative to its directory."""


def find_replacing_settings(
    catalog: SettingsCatalog, change: Change, path: str, deleted: Settings
) -> Settings | None:
    """Return what the tools of the deleted file `path` now read, or None if that is irrelevant."""
    sibling_settings = _read_sibling_settings(catalog, change, path, deleted)
    tools = {
        tool
        for tool in set(map(get_tool_name, deleted)) - set(map(get_tool_name, sibling_settings))
        if catalog.get_traits(tool).default_file in ("", basename(path))
    }
    directory = dirname(path)
    remaining_paths = (p for p in change.head.list_files(directory) if p in change.base.paths)
    if not tools or not any(map(change.roles.is_source, remaining_paths)):
        return sibling_settings or None

    inherited: Settings = {}
    for parent in list(walk_up(directory))[1:]:
        paths = _list_settings_files(catalog, change, parent)
        settings = _read_settings(catalog, change, paths, tools)
        if not settings and any(p not in change.base.paths for p in paths):
            return sibling_settings or None  # another tool may replace these
        tools -= set(map(get_tool_name, settings))
        inherited |= {
            key: values
            for key, values in settings.items()
            if not (kinds := catalog.classify_key(key)) or _INHERITED_KINDS.intersection(kinds)
        }
    return inherited | sibling_settings


def _read_sibling_settings(
    catalog: SettingsCatalog, change: Change, path: str, deleted: Settings
) -> Settings:
    """Return the settings that the tools of the deleted file now read from unchanged siblings."""
    tools = {
        tool for tool in map(get_tool_name, deleted) if not catalog.get_traits(tool).default_file
    }
    siblings = _list_settings_files(catalog, change, dirname(path)) if tools else []
    settings = _read_settings(
        catalog, change, [p for p in siblings if p not in change.by_path], tools
    )
    # A tool prefers a dedicated file, so a shared file's settings may never have applied.
    if (deleted_file := catalog.settings_files.get(path)) and deleted_file.is_shared:
        return _filter_by_tool(deleted, set(map(get_tool_name, settings)))
    return settings


def _list_settings_files(catalog: SettingsCatalog, change: Change, directory: str) -> list[str]:
    paths = (join(directory, name) for name in change.head.directories.get(directory, ()))
    return list(filter(catalog.settings_files.get, paths))


def _read_settings(
    catalog: SettingsCatalog, change: Change, paths: list[str], tools: set[str]
) -> Settings:
    settings: Settings = {}
    for path in paths:
        with suppress(GateError):
            settings |= parse_settings(catalog, change.head.read(path) or b"", path)
    return _filter_by_tool(settings, tools)


def _filter_by_tool(settings: Settings, tools: set[str]) -> Settings:
    return {key: values for key, values in settings.items() if get_tool_name(key) in tools}
