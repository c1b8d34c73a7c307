"""Finds and verifies the bundles that a pull request modifies."""

import posixpath
import re
from collections.abc import Iterator

from gate.extensions.promotion import javascript
from gate.extensions.promotion.bundle import MANIFEST, V1, V2
from gate.extensions.promotion.files import GitTreeStorage
from gate.model.change import Change
from gate.model.facts.releases import PromotionBundle
from gate.model.tree import SYMLINK, FileTree
from gate.support.documents import decode_leniently
lazy from gate.extensions.promotion.verify import verify_bundle

# A text search, not a parse, so that a malformed or mislabeled manifest is still detected.
_MANIFEST_MARKER = (
    r'"schema_version"\s*:\s*"spec-write-skill\.promotion-evidence\\?/|"gate0_resolution"\s*:'
)


def verify_modified_bundles(change: Change) -> Iterator[PromotionBundle]:
    directories: set[str] = set()
    for path in change.by_path:
        while path and (path := posixpath.dirname(path)) not in directories:
            directories.add(path)
    for directory in sorted(directories):
        if not _is_bundle(change, directory):
            continue
        verification = verify_bundle(GitTreeStorage(change.head, directory))
        manifest_path = posixpath.join(directory, MANIFEST)
        is_downgraded = verification.result == "pass" and _is_downgraded(change, manifest_path)
        yield PromotionBundle(
            directory=directory,
            manifest_path=manifest_path,
            result=verification.result,
            causes=verification.errors or verification.reasons,
            warnings=verification.warnings,
            downgraded_from=V2 if is_downgraded else None,
        )


def _is_bundle(change: Change, directory: str) -> bool:
    """Return whether `directory` has a bundle in the head, or had one that was partly removed."""
    path = posixpath.join(directory, MANIFEST)
    if _read_manifest(change.head, path):
        return True
    if path not in change.by_path:
        return False
    new_version = change.by_path[path].new
    if new_version and new_version.entry.mode == SYMLINK:
        target = posixpath.normpath(posixpath.join(directory, new_version.read_text()))
        if _read_manifest(change.head, target):
            return True
    if not (base_manifest := _read_manifest(change.base, path)):
        return False
    if change.head.read(path) is not None:
        return True
    referenced_paths = {posixpath.normpath(string) for string in base_manifest.split('"')}
    remaining_paths = (p.removeprefix(f"{directory}/") for p in change.head.list_files(directory))
    return not referenced_paths.isdisjoint(remaining_paths)


def _read_manifest(tree: FileTree, path: str) -> str | None:
    """Return the text at `path`, or None if it is not a bundle's manifest."""
    text = decode_leniently(tree.read(path))
    return text if text and re.search(_MANIFEST_MARKER, text) else None


def _is_downgraded(change: Change, manifest_path: str) -> bool:
    """The head's manifest must be valid. The base's may be invalid, so it is only searched."""
    head_manifest = javascript.parse_json(change.head.read_text(manifest_path)).value
    base_text = change.base.read_text(manifest_path)
    return head_manifest["schema_version"] == V1 and V1 not in base_text and V2 in base_text
