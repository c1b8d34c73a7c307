"""Flattens settings files to normalized dotted keys."""

import re
from collections import defaultdict

from gate.plugins.settings import SettingsCatalog, SettingsReader
from gate.support.config_files import flatten_config, load_config
from gate.support.errors import GateError

type Settings = dict[str, list[str]]
"""The values of each key, as text."""


def parse_settings(catalog: SettingsCatalog, data: bytes, path: str) -> Settings:
    """Return `{}` unless `path` is a settings file. Raise `GateError` if `data` is invalid."""
    file = catalog.settings_files.get(path)
    if file is None:
        return {}
    settings = defaultdict(list)
    try:
        for key, value in file.read(data, path):
            settings[_normalize_key(catalog, file.key_prefix + key)].append(value)
    except RecursionError as error:
        raise GateError(f"{path} is nested too deeply.") from error
    if file.key_prefix:
        settings.setdefault(file.key_prefix, [])  # The tool is configured, even if only by presets.
    return dict(settings)


def create_reader(syntax: str = "") -> SettingsReader:
    """Return a reader for the `syntax` of `load_config`."""
    return lambda data, path: flatten_config(load_config(data, path, syntax))


def extract_quoted_strings(text: str) -> list[str]:
    return re.findall(r"""["']([^"'\n]*+)["']""", text)


def get_tool_name(key: str) -> str:
    return key.partition(".")[0]


def _normalize_key(catalog: SettingsCatalog, key: str) -> str:
    key = key.lstrip(".")
    # Hyphens are significant only in rule names and file patterns.
    if not re.search(r"\.(?:rules|per.file.ignores)\.", key):
        key = key.replace("-", "_")
    for pattern, replacement in catalog.key_aliases.items():
        key = re.sub(pattern, replacement, key)
    return key
