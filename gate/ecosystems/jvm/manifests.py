"""Parses Maven and Gradle build files. The name of a dependency is `group:artifact`."""

import re
from collections.abc import Iterable
from typing import Any

from gate.model.manifest import CodeSource, Manifest, SourceKind
from gate.plugins.manifests import LockFiles, ManifestParser
from gate.support.config_files import as_list, get_table, load_config
from gate.support.documents import decode_text

GRADLE_COMMENT = r"(?m)(?:^|\s)//.*"

_GRADLE_COORDINATES = (
    r"""["']([\w.-]++):([A-Za-z][\w.-]*+)[:"']"""
    r"""|\bgroup ?[:=] ?["']([\w.-]++)["'], ?name ?[:=] ?["']([\w.-]++)"""
)
_GRADLE_REPOSITORY = r"""\bmaven\s*+[({][^{}"']{0,80}+["'](https?://[^"'\n]++)"""
_GRADLE_UNLISTED_CLASSES = r"\bfileTree\b|\bfiles\(|\bapply\W{1,2}from\b|\bgradleApi\("


def _parse_pom(data: bytes, path: str) -> Manifest:
    project = load_config(data, path)
    parent = get_table(project, "parent")
    sections = [project, *_list_children(project, "profiles", "profile")]
    sections += [get_table(section, "dependencyManagement") for section in sections]
    dependencies, repositories = [], []
    for section in sections:
        dependencies += _list_children(section, "dependencies", "dependency")
        repositories += _list_children(section, "repositories", "repository")
        repositories += _list_children(section, "pluginRepositories", "pluginRepository")
    names = map(_format_coordinates, dependencies)
    return Manifest(
        name=_format_coordinates(parent | project),
        dependencies=frozenset(name for name in names if not name.startswith("${project.")),
        provided=frozenset([_format_coordinates(parent)] if parent else []),
        sources=_create_sources(str(repository.get("url")) for repository in repositories),
    )


def _parse_gradle_script(data: bytes, path: str) -> Manifest:
    text = re.sub(GRADLE_COMMENT, "", decode_text(data, path))
    names = (":".join(filter(None, groups)) for groups in re.findall(_GRADLE_COORDINATES, text))
    return Manifest(
        dependencies=frozenset(names),
        sources=_create_sources(re.findall(_GRADLE_REPOSITORY, text)),
        is_complete=not re.search(_GRADLE_UNLISTED_CLASSES, text),
    )


def _parse_version_catalog(data: bytes, path: str) -> Manifest:
    names = set()
    for library in get_table(load_config(data, path), "libraries").values():
        notation = library
        if fields := get_table(library):
            notation = fields.get("module") or f"{fields.get('group')}:{fields.get('name')}"
        names.add(":".join(str(notation).split(":")[:2]))
    return Manifest(dependencies=frozenset(names))


def _list_children(element: dict[str, Any], list_tag: str, item_tag: str) -> list[dict[str, Any]]:
    return [get_table(item) for item in as_list(get_table(element, list_tag).get(item_tag))]


def _format_coordinates(element: dict[str, Any]) -> str:
    return f"{element.get('groupId')}:{element.get('artifactId')}"


def _create_sources(urls: Iterable[str]) -> dict[CodeSource, str]:
    return {CodeSource(SourceKind.REPOSITORY, url): url for url in urls}


_PRIMARY_PARSERS = (
    ManifestParser(r"pom\.xml", _parse_pom),
    ManifestParser(r"build\.gradle(?:\.kts)?", _parse_gradle_script),
    ManifestParser(r"libs\.versions\.toml", _parse_version_catalog, subdirectory="gradle"),
)
PATTERNS = tuple(parser.pattern for parser in _PRIMARY_PARSERS)
PARSERS = (*_PRIMARY_PARSERS, ManifestParser(r"settings\.gradle(?:\.kts)?", _parse_gradle_script))
LOCK_FILES = LockFiles(("gradle.lockfile",))
