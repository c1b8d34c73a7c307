"""Writes files without damaging the user's own."""

import os
import shutil
from pathlib import Path


def is_free_target(target: Path) -> bool:
    """A symlink among the parents of `target` could redirect a copy out of the directory."""
    return not os.path.lexists(target) and Path(os.path.realpath(target)) == target


def write_atomically(path: Path, text: str) -> None:
    """Write `text` to `path`, which keeps its old content if the write fails.

    A lone surrogate is written as an escape, which JSON and YAML decode to the same value.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temp_path = path.with_name(f".scoregate-{os.urandom(8).hex()}")
    try:
        temp_path.write_text(text, "utf-8", "backslashreplace")
        if path.exists():
            shutil.copymode(path, temp_path)
        temp_path.replace(path)
    finally:
        temp_path.unlink(missing_ok=True)
