"""Cargo.lock, which lists each workspace member with its version and direct dependencies."""

import re
from collections import defaultdict

from gate.ecosystems.rust.manifests import iter_dependencies
from gate.plugins.lock_formats import (
    LockFile,
    LockFormat,
    RequirementCheck,
    Requirements,
    Specifiers,
)
from gate.support.config_files import as_list, as_strings, get_table, load_config
from gate.support.versions import is_older, parse_version


def _parse_requirements(data: bytes, path: str) -> Requirements:
    document = load_config(data, path)
    specifiers: dict[str, Specifiers] = defaultdict(frozenset)
    for name, entry in iter_dependencies([document, *get_table(document, "target").values()]):
        fields = get_table(entry)
        version = entry if isinstance(entry, str) else fields.get("version", "")
        specifiers[str(fields.get("package", name))] |= {str(version)}
    package = get_table(document, "package")
    own_version = "".join(as_strings(package.get("version"))[:1])
    return Requirements(dict(specifiers), str(package.get("name", "")), own_version)


def _create_check(lock_file: LockFile) -> RequirementCheck | None:
    packages = list(map(get_table, as_list(lock_file.document.get("package"))))
    own_name = lock_file.requirements.package
    member = next((p for p in packages if p.get("name") == own_name and "source" not in p), None)
    if member is None:
        return None
    dependencies = {entry.partition(" ")[0] for entry in as_strings(member.get("dependencies"))}
    versions = defaultdict(list)
    for package in packages:
        versions[str(package.get("name"))].append(str(package.get("version")))

    def agrees(name: str, specifiers: Specifiers) -> bool:
        if name == own_name:
            return not specifiers or member.get("version") in specifiers
        if specifiers <= {""} and lock_file.is_updated:
            return True  # `workspace = true` can stand for a package with another name
        if not specifiers or name not in dependencies:
            return not specifiers and name not in dependencies
        return all(
            any(_satisfies_specifier(v, specifier) for v in versions[name])
            for specifier in specifiers
        )

    return agrees


def _satisfies_specifier(version: str, specifier: str) -> bool:
    """Evaluate the default, caret, tilde and exact operators. Accept any other specifier."""
    if not (match := re.fullmatch(r"([\^~=]?) *(\d[\d.]*)", specifier)):
        return True
    operator, minimum = match.groups()
    required = parse_version(minimum)
    first_nonzero = next((index for index, part in enumerate(required) if part), len(required) - 1)
    fixed = required[: {"=": 3, "~": 2}.get(operator, first_nonzero + 1)]
    return parse_version(version)[: len(fixed)] == fixed and not is_older(version, minimum)


LOCK_FORMATS = (
    LockFormat(
        name="Cargo.lock",
        manifest_name=r"Cargo\.toml",
        parse_requirements=_parse_requirements,
        create_check=_create_check,
        update_command="cargo update --workspace",
        records_own_version=True,
    ),
)
