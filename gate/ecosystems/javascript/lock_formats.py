"""The lock files of npm, pnpm, Yarn and Bun. Each records the exact specifier of a dependency."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from gate.plugins.lock_formats import (
    LockFile,
    LockFormat,
    RequirementCheck,
    Requirements,
    Specifiers,
)
from gate.support.config_files import get_table, load_config

# Whether a peer dependency is locked depends on the tool and its settings.
_LOCKED_FIELDS = ("dependencies", "devDependencies", "optionalDependencies")


def _parse_requirements(data: bytes, path: str) -> Requirements:
    document = load_config(data, path)
    return Requirements(_collect_specifiers(document), str(document.get("name", "")))


def _collect_specifiers(package: dict[str, Any]) -> dict[str, Specifiers]:
    """`package` is a manifest, or a lock file's copy of one."""
    specifiers: dict[str, Specifiers] = defaultdict(frozenset)
    for field in _LOCKED_FIELDS:
        for name, entry in get_table(package, field).items():
            specifiers[name] |= {str(get_table(entry).get("specifier", entry))}
    return dict(specifiers)


def _compare_with_copy(lock_file: LockFile, package: Any) -> RequirementCheck | None:
    if package is None:
        return None
    locked = _collect_specifiers(get_table(package))

    def agrees(name: str, specifiers: Specifiers) -> bool:
        # pnpm lists an automatically installed peer as a dependency, so a removal may leave it.
        if not specifiers:
            return name not in locked or lock_file.is_updated
        # The tools normalize paths and URLs.
        is_version = not any(re.search("[:/]", specifier) for specifier in specifiers)
        return name in locked and (not is_version or not specifiers.isdisjoint(locked[name]))

    return agrees


def _create_npm_check(lock_file: LockFile) -> RequirementCheck | None:
    packages = get_table(lock_file.document, "packages")
    matches_copy = _compare_with_copy(lock_file, packages.get(lock_file.member_directory))
    if not matches_copy:
        return None

    def agrees(name: str, specifiers: Specifiers) -> bool:
        # `npm ci` accepts any specifier that the locked version satisfies.
        version = get_table(packages, f"node_modules/{name}").get("version")
        is_satisfied = {specifier.lstrip("^~") for specifier in specifiers} == {str(version)}
        return (is_satisfied and lock_file.is_updated) or matches_copy(name, specifiers)

    return agrees


def _create_bun_check(lock_file: LockFile) -> RequirementCheck | None:
    # It has trailing commas, and `load_config` would reject a long list of packages.
    text = lock_file.text.partition('\n  "packages":')[0] + "}"
    workspaces = get_table(load_config(text.encode(), lock_file.path, "json"), "workspaces")
    return _compare_with_copy(lock_file, workspaces.get(lock_file.member_directory))


def _create_pnpm_check(lock_file: LockFile) -> RequirementCheck | None:
    # The project is in the last document, and the list of packages is too long to parse quickly.
    text = lock_file.text.rpartition("\n---\n")[2].partition("\npackages:")[0]
    document = load_config(text.encode(), lock_file.path)
    if not re.match(r"[6-9]|\d\d", str(document.get("lockfileVersion"))):
        return None
    importers = get_table(document, "importers") or {".": document}
    return _compare_with_copy(lock_file, importers.get(lock_file.member_directory or "."))


def _create_yarn_check(lock_file: LockFile) -> RequirementCheck | None:
    keys = set(_iter_yarn_keys(lock_file.text))
    workspace_key = f"{lock_file.requirements.package}@workspace:{lock_file.member_directory}"
    if lock_file.member_directory and workspace_key not in keys:
        return None
    names = {key.rpartition("@")[0] for key in keys}

    def agrees(name: str, specifiers: Specifiers) -> bool:
        # `resolutions` can replace a specifier, and Yarn 1 does not list workspace packages.
        versions = [v for v in specifiers if v != "*" and not re.search("[:/]", v)]
        is_listed = any(f"{name}@{prefix}{v}" in keys for v in versions for prefix in ("", "npm:"))
        return is_listed or not versions or (lock_file.is_updated and name in names)

    return agrees


def _iter_yarn_keys(text: str) -> Iterator[str]:
    for header in re.findall(r"(?m)^([^\s#].*):$", text):
        yield from (key.strip(' "') for key in header.split(","))


def _create_format(
    name: str, create_check: Callable[[LockFile], RequirementCheck | None], command: str
) -> LockFormat:
    return LockFormat(
        name=name,
        manifest_name=r"package\.json",
        parse_requirements=_parse_requirements,
        create_check=create_check,
        update_command=command,
    )


LOCK_FORMATS = (
    _create_format("package-lock.json", _create_npm_check, "npm install"),
    _create_format("npm-shrinkwrap.json", _create_npm_check, "npm install"),
    _create_format("pnpm-lock.yaml", _create_pnpm_check, "pnpm install"),
    _create_format("yarn.lock", _create_yarn_check, "yarn install"),
    _create_format("bun.lock", _create_bun_check, "bun install"),
)
