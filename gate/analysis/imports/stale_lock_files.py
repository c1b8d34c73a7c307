"""Finds the lock files that do not reflect the requirements that a change edits."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join

from gate.analysis.context import AnalysisContext
from gate.analysis.imports.dependencies import AddedLineIndex
from gate.model.change import Change, FileChange
from gate.model.facts.references import Location, StaleLockFile
from gate.model.roles import is_sample
from gate.model.tree import FileTree, walk_up
from gate.plugins.lock_formats import LockFile, LockFormat, RequirementCheck, Requirements
from gate.support.errors import GateError


def find_stale_lock_files(context: AnalysisContext) -> tuple[StaleLockFile, ...]:
    if not context.policy.is_enabled("lockfile-stale"):
        return ()
    formats = [f for ecosystem in context.registry.ecosystems for f in ecosystem.lock_formats]
    stale_files: list[StaleLockFile] = []
    for file in context.change.files:
        if not (file.new and context.roles.is_manifest(file.path)) or is_sample(file.path):
            continue
        candidates = [f for f in formats if re.fullmatch(f.manifest_name, basename(file.path))]
        results = [
            _compare_lock_file(context.change, file, lock_format, path)
            for lock_format, path in _find_nearest_lock_files(context.change, file, candidates)
        ]
        # If a project has the lock files of several tools, it may maintain only one.
        if results and all(results):
            stale_files += filter(None, results)
    return tuple(stale_files)


def _find_nearest_lock_files(
    change: Change, manifest: FileChange, formats: list[LockFormat]
) -> list[tuple[LockFormat, str]]:
    for directory in walk_up(dirname(manifest.path)):
        candidates = ((lock_format, join(directory, lock_format.name)) for lock_format in formats)
        if lock_files := [(f, path) for f, path in candidates if path in change.head.paths]:
            return lock_files
    return []


def _compare_lock_file(
    change: Change, manifest: FileChange, lock_format: LockFormat, path: str
) -> StaleLockFile | None:
    try:
        packages = tuple(_iter_stale_packages(change, manifest, lock_format, path))
    except GateError:  # `dependency-added` reports an unreadable manifest
        return None
    if not packages:
        return None
    location = Location(manifest.path, *AddedLineIndex(manifest).find_line(packages[0]))
    return StaleLockFile(path, location, packages, lock_format.update_command)


def _iter_stale_packages(
    change: Change, manifest: FileChange, lock_format: LockFormat, path: str
) -> Iterator[str]:
    def create_check(tree: FileTree, requirements: Requirements) -> RequirementCheck | None:
        directory = dirname(manifest.path).removeprefix(dirname(path)).lstrip("/")
        data = tree.read(path) or b""
        base_data = None if tree is change.base else change.base.read(path) or b""
        return lock_format.create_check(LockFile(path, data, base_data, directory, requirements))

    old, new = (
        lock_format.parse_requirements(version.read_bytes() if version else b"", manifest.path)
        for version in (manifest.old, manifest.new)
    )
    old_specifiers, new_specifiers = (
        {**r.specifiers, r.package: frozenset([r.version])}
        if lock_format.records_own_version and r.version
        else r.specifiers
        for r in (old, new)
    )
    names = {name for name, _ in old_specifiers.items() ^ new_specifiers.items()}
    if not (names and (is_locked_on_head := create_check(change.head, new))):
        return
    stale_names = [
        name for name in names if not is_locked_on_head(name, new_specifiers.get(name, frozenset()))
    ]
    # An override or an old mismatch also exists on the base, so the change does not cause it.
    is_locked_on_base = create_check(change.base, old) if stale_names else None
    for name in sorted(stale_names):
        if (
            not is_locked_on_base
            or name not in old_specifiers
            or is_locked_on_base(name, old_specifiers[name])
        ):
            yield name
