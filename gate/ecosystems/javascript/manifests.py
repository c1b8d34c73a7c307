"""Parses package.json, and the download hosts in lock files."""

import re
from posixpath import basename

from gate.model.change import FileChange, FileVersion
from gate.model.manifest import CodeSource, Manifest, SourceKind
from gate.plugins.manifests import LockFiles, ManifestParser
from gate.support.config_files import get_table, load_config

DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_LOCAL_PROTOCOLS = ("workspace:", "file:", "link:", "portal:")
_NON_REGISTRY_VERSION = r"git\b|github:|https?:|[\w-]++/"
_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall")
_DOWNLOAD_HOST = r"""\b(?:resolved|tarball)"?:? ?"?https?://(?:[^/@\s]*+@)?([^/\s"]++)"""
_PNPM_LOCK_FILE = "pnpm-lock.yaml"


def _parse_package_json(data: bytes, path: str) -> Manifest:
    document = load_config(data, path)
    versions = {
        name: str(version)
        for group in DEPENDENCY_FIELDS
        for name, version in get_table(document, group).items()
    }
    scripts = get_table(document, "scripts")
    install_scripts = {
        CodeSource(SourceKind.INSTALL_SCRIPT, name): str(scripts[name])
        for name in _INSTALL_SCRIPTS
        if name in scripts
    }
    non_registry_dependencies = {
        CodeSource(SourceKind.NON_REGISTRY_DEPENDENCY, name): version
        for name, version in versions.items()
        if re.match(_NON_REGISTRY_VERSION, version)
    }
    aliases = [*get_table(document, "_moduleAliases"), *get_table(document, "browser")]
    return Manifest(
        name=str(document.get("name", "")),
        dependencies=frozenset(
            name for name, version in versions.items() if not version.startswith(_LOCAL_PROTOCOLS)
        ),
        provided=frozenset([*versions, *aliases]),
        sources=install_scripts | non_registry_dependencies,
    )


def _find_new_hosts(file: FileChange) -> list[str]:
    if not (file.old and file.new):
        return []
    old_hosts = _extract_hosts(file.old)
    # The first package in a lock file adds the default registry's host, which only pnpm omits.
    if not old_hosts and basename(file.path) != _PNPM_LOCK_FILE:
        return []
    return sorted(_extract_hosts(file.new) - old_hosts)


def _extract_hosts(lock_file: FileVersion) -> set[str]:
    return set(re.findall(_DOWNLOAD_HOST, lock_file.read_text()))


PARSERS = (ManifestParser(r"package\.json", _parse_package_json),)
PATTERNS = tuple(parser.pattern for parser in PARSERS)
LOCK_FILES = LockFiles(
    ("package-lock.json", "npm-shrinkwrap.json", _PNPM_LOCK_FILE, "yarn.lock", "bun.lock"),
    _find_new_hosts,
)
LOCK_FILE_PATTERNS = tuple(map(re.escape, LOCK_FILES.names))
