"""The lock files of uv, Poetry, PDM, Pipenv and pixi, and `pylock.toml`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import replace
from typing import Any

from gate.ecosystems.python.manifests import list_poetry_tables, list_requirement_lists
from gate.model.manifest import normalize_package_name
from gate.plugins.lock_formats import (
    LockFile,
    LockFormat,
    RequirementCheck,
    Requirements,
    Specifiers,
)
from gate.support.config_files import as_list, as_strings, get_table, load_config
from gate.support.versions import is_older

_REQUIREMENT = r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*+\])?([^;@]*+)"
_LOWER_BOUND = r"(?:^|,)(?:>=|~=|==|[\^~])?(\d[\d.]*)"
_CONTENT_HASH = rb'content[-_]hash = "[^"]*"|"_meta":\s*\{\s*"hash":\s*\{[^}]*'
_NAME_AND_VERSION = r'(?m)^ *name(?: =|:) "?([\w.-]+)"?\n(?: *version(?: =|:) \W?([\w.]+))?'
_UV_SOURCE_KEYS = {"git", "url", "path", "editable", "directory", "virtual"}


def _parse_pyproject(data: bytes, path: str) -> Requirements:
    document = load_config(data, path)
    project, poetry = get_table(document, "project"), get_table(document, "tool", "poetry")
    pairs = [
        *_split_requirements(list_requirement_lists(document)),
        *_read_tables(list_poetry_tables(poetry)),
    ]
    name = normalize_package_name(str(project.get("name") or poetry.get("name") or ""))
    return Requirements(_group_specifiers(pairs, name), name, str(project.get("version", "")))


def _parse_runtime_requirements(data: bytes, path: str) -> Requirements:
    """Extras, groups and conditional requirements may be left out of a lock file."""
    lines = as_strings(get_table(load_config(data, path), "project").get("dependencies"))
    unconditional = [line for line in lines if ";" not in line]
    return Requirements(_group_specifiers(_split_requirements([unconditional])))


def _parse_pipfile(data: bytes, path: str) -> Requirements:
    document = load_config(data, path, "toml")
    tables = [get_table(document, "packages"), get_table(document, "dev-packages")]
    return Requirements(_group_specifiers(_read_tables(tables)))


def _split_requirements(requirement_lists: Iterable[Any]) -> Iterator[tuple[str, str]]:
    lines = (line for lines in requirement_lists for line in as_strings(lines))
    return ((match[1], match[2]) for line in lines if (match := re.match(_REQUIREMENT, line)))


def _read_tables(tables: Iterable[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for table in tables:
        for name, entry in table.items():
            yield (
                name,
                entry if isinstance(entry, str) else str(get_table(entry).get("version", "")),
            )


def _group_specifiers(pairs: Iterable[tuple[str, str]], package: str = "") -> dict[str, Specifiers]:
    specifiers: dict[str, Specifiers] = defaultdict(frozenset)
    for name, specifier in pairs:
        clauses = re.sub(r"[\s()]", "", specifier).split(",")
        specifiers[normalize_package_name(name)] |= {",".join(sorted(filter(None, clauses)))}
    # An extra can require the package itself.
    return {name: value for name, value in specifiers.items() if name not in ("python", package)}


def _create_uv_check(lock_file: LockFile) -> RequirementCheck | None:
    """uv records each requirement of a workspace member in the member's metadata."""
    directory = lock_file.member_directory or "."
    packages = map(get_table, as_list(lock_file.document.get("package")))
    member = next((p for p in packages if directory in get_table(p, "source").values()), None)
    if member is None:
        return None
    metadata = get_table(member, "metadata")
    groups = [metadata.get("requires-dist"), *get_table(metadata, "requires-dev").values()]
    entries = [get_table(entry) for group in groups for entry in as_list(group)]
    locked = _group_specifiers((str(e.get("name")), str(e.get("specifier", ""))) for e in entries)
    unversioned = {str(entry.get("name")) for entry in entries if _UV_SOURCE_KEYS & entry.keys()}

    def agrees(name: str, specifiers: Specifiers) -> bool:
        if name == lock_file.requirements.package:
            return _normalize_versions(specifiers) <= _normalize_versions(
                [str(member.get("version"))]
            )
        if not specifiers or name not in locked:
            return not specifiers and name not in locked
        return name in unversioned or _normalize_versions(specifiers) <= _normalize_versions(
            locked[name]
        )

    return agrees


def _normalize_versions(specifiers: Iterable[str]) -> set[str]:
    """Return the operators and release numbers, which remain when uv normalizes a specifier."""
    clauses = (re.findall(r"(?:^|,)([<>=!~]*)v?([\d.]*\d)", specifier) for specifier in specifiers)
    return {
        ",".join(operator + re.sub(r"(?:\.0)+$", "", number) for operator, number in sorted(pairs))
        for pairs in clauses
    }


def _create_hash_check(lock_file: LockFile) -> RequirementCheck | None:
    """The lock file has a hash of the requirements, so any change to them must change it."""
    if lock_file.member_directory or lock_file.base_data is None:
        return None
    old_hash, new_hash = (
        re.findall(_CONTENT_HASH, data) for data in (lock_file.base_data, lock_file.data)
    )
    return lambda _name, _specifiers: not new_hash or old_hash != new_hash


def _create_version_check(lock_file: LockFile) -> RequirementCheck | None:
    if lock_file.member_directory:
        return None
    entries = re.findall(_NAME_AND_VERSION, lock_file.text)
    versions = _group_specifiers(entries)
    normalized_text = normalize_package_name(lock_file.text)

    def agrees(name: str, specifiers: Specifiers) -> bool:
        if name not in versions:
            # pixi can provide the package from conda, and names it only in a URL.
            return not specifiers or f"/{name}-" in normalized_text
        bounds = [bound for text in specifiers for bound in re.findall(_LOWER_BOUND, text)]
        return not any(all(is_older(v, bound) for v in versions[name]) for bound in bounds)

    return agrees


_UV = LockFormat(
    name="uv.lock",
    manifest_name=r"pyproject\.toml",
    parse_requirements=_parse_pyproject,
    create_check=_create_uv_check,
    update_command="uv lock",
    records_own_version=True,
)
_POETRY = LockFormat(
    name="poetry.lock",
    manifest_name=_UV.manifest_name,
    parse_requirements=_parse_pyproject,
    create_check=_create_hash_check,
    update_command="poetry lock",
)
_PYLOCK = LockFormat(
    name="pylock.toml",
    manifest_name=_UV.manifest_name,
    parse_requirements=_parse_runtime_requirements,
    create_check=_create_version_check,
    update_command="pip lock .",
)
_PIPENV = LockFormat(
    name="Pipfile.lock",
    manifest_name="Pipfile",
    parse_requirements=_parse_pipfile,
    create_check=_create_hash_check,
    update_command="pipenv lock",
)
LOCK_FORMATS = (
    _UV,
    _POETRY,
    replace(_POETRY, name="pdm.lock", update_command="pdm lock"),
    _PYLOCK,
    replace(_PYLOCK, name="pixi.lock", update_command="pixi lock"),
    _PIPENV,
)
