"""Determines whether an edit of a settings file affects the tests, the dependencies, or neither."""

import json
import posixpath
from collections.abc import Iterable
from typing import Any

from gate.model.change import FileChange, FileVersion
from gate.plugins.comparison import SettingsKeys
from gate.plugins.registry import Registry
from gate.support.code_text import compile_regex
from gate.support.config_files import get_table
from gate.support.documents import parse_document
from gate.support.errors import GateError

_TEST_KEYWORD = r"(?i)test|check|skip|exclude|include|ignore|addopts|groups|filter"


def changes_test_settings(file: FileChange, registry: Registry) -> bool:
    if keys := _get_settings_keys(file, registry):
        return _changes_any_key(file, keys.tests)
    if is_build_script(file.path, registry):
        lines = (*file.get_added_lines().values(), *file.get_removed_lines().values())
        return any(map(compile_regex(_TEST_KEYWORD).search, lines))
    return any(map(registry.roles.is_test_settings, file.paths))


def changes_dependencies(files: Iterable[FileChange], registry: Registry) -> bool:
    for file in files:
        keys = _get_settings_keys(file, registry)
        if keys and keys.dependencies is not None:
            if _changes_any_key(file, keys.dependencies):
                return True
        elif registry.roles.is_manifest(file.path) or registry.roles.is_lock_file(file.path):
            return True
    return False


def is_build_script(path: str, registry: Registry) -> bool:
    patterns = (p for ecosystem in registry.ecosystems for p in ecosystem.comparison.build_scripts)
    return any(compile_regex(pattern).fullmatch(posixpath.basename(path)) for pattern in patterns)


def restore_test_keys(file: FileChange, registry: Registry) -> str | None:
    """Return the new content with the old test keys, or None to restore the whole old file."""
    keys = _get_settings_keys(file, registry)
    if not (keys and keys.restore_by_key):
        return None
    old, new = _parse_settings(file.old), _parse_settings(file.new)
    if not (old and new):
        return None
    other_settings = {key: value for key, value in new.items() if key not in keys.tests}
    test_settings = {key: old[key] for key in keys.tests if key in old}
    return json.dumps(other_settings | test_settings, indent=2)


def _get_settings_keys(file: FileChange, registry: Registry) -> SettingsKeys | None:
    name = posixpath.basename(file.path)
    candidates = (ecosystem.comparison.settings_keys.get(name) for ecosystem in registry.ecosystems)
    return next(filter(None, candidates), None)


def _changes_any_key(file: FileChange, dotted_keys: Iterable[str]) -> bool:
    old, new = _parse_settings(file.old), _parse_settings(file.new)
    return any(_get_value(old, key) != _get_value(new, key) for key in dotted_keys)


def _parse_settings(version: FileVersion | None) -> dict[str, Any]:
    if version is None:
        return {}
    try:
        return get_table(parse_document(version.read_bytes(), version.path))
    except GateError:
        return {}


def _get_value(settings: dict[str, Any], dotted_key: str) -> Any:
    *tables, key = dotted_key.split(".")
    return get_table(settings, *tables).get(key)
