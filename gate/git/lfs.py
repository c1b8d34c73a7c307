"""Git LFS pointers, resolved from the local object store without git-lfs or the network."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from gate.git.repository import Repository

_MAX_POINTER_BYTES = 1024
_POINTER = re.compile(rb"version https://git-lfs\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\n")


def list_lfs_files(
    repository: Repository, *git_options: str, env: dict[str, str] | None = None
) -> list[str]:
    """List the indexed paths that have the attribute `filter=lfs`."""
    env = {**(env or {}), "GIT_LITERAL_PATHSPECS": "0"}
    return repository.run_fields(*git_options, "ls-files", "-z", ":(attr:filter=lfs)", env=env)


def find_pointers(repository: Repository, root: Path, paths: Iterable[str]) -> dict[str, Path]:
    """Map each of `paths` that is a pointer under `root` to its object, which may not exist."""
    oids = {path: oid for path in paths if (oid := _read_pointer(root / path))}
    if not oids:
        return {}
    storage_path = repository.try_run("config", "lfs.storage") or "lfs"
    store = repository.object_directory.parent / storage_path
    return {path: store / "objects" / oid[:2] / oid[2:4] / oid for path, oid in oids.items()}


def resolve_pointers(repository: Repository, root: Path, paths: Iterable[str]) -> None:
    """Replace each pointer under `root` with its content, if the object store has it."""
    for path, lfs_object in find_pointers(repository, root, paths).items():
        if lfs_object.is_file():
            shutil.copyfile(lfs_object, root / path)


def _read_pointer(file: Path) -> str | None:
    if file.is_symlink() or not file.is_file() or file.stat().st_size > _MAX_POINTER_BYTES:
        return None
    match = _POINTER.match(file.read_bytes())
    return match[1].decode() if match else None
