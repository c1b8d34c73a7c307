"""Parses Cargo.toml."""

from collections.abc import Iterable, Iterator
from typing import Any

from gate.model.manifest import CodeSource, Manifest, SourceKind
from gate.plugins.manifests import LockFiles, ManifestParser
from gate.support.config_files import get_table, load_config

_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies")


def iter_dependencies(sections: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """Yield the name and the entry of each dependency in `sections`."""
    for section in sections:
        for group in _DEPENDENCY_TABLES:
            yield from get_table(section, group).items()


def _parse_cargo_toml(data: bytes, path: str) -> Manifest:
    document = load_config(data, path)
    sections = [document, get_table(document, "workspace"), *get_table(document, "target").values()]
    entries = {name: get_table(entry) for name, entry in iter_dependencies(sections)}
    remote_entries = {name: entry for name, entry in entries.items() if "path" not in entry}
    patches = {
        CodeSource(SourceKind.PATCH, name): str(replacement)
        for table in (document.get("replace"), *get_table(document, "patch").values())
        for name, replacement in get_table(table).items()
    }
    git_dependencies = {
        CodeSource(SourceKind.GIT_DEPENDENCY, name): str(entry["git"])
        for name, entry in remote_entries.items()
        if "git" in entry
    }
    return Manifest(
        name=str(get_table(document, "package").get("name", "")),
        dependencies=frozenset(
            str(entry.get("package", name))
            for name, entry in remote_entries.items()
            if "workspace" not in entry
        ),
        provided=frozenset([*entries, str(get_table(document, "lib").get("name", ""))]),
        sources=patches | git_dependencies,
        is_complete="package" in document,
    )


PARSERS = (ManifestParser(r"Cargo\.toml", _parse_cargo_toml),)
PATTERNS = tuple(parser.pattern for parser in PARSERS)
LOCK_FILES = LockFiles(("Cargo.lock",))
