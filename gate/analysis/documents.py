"""Finds the changed files that may be the README or the changelog."""

import posixpath
import re
from typing import Literal

from gate.model.change import Change
from gate.model.tree import SYMLINK

_PATH_PATTERNS = {
    "readme": r"(?i)readme",
    "changelog": r"(?i)change|news|release|history|whats[-_]?new",
}


def list_document_candidates(change: Change, name: Literal["readme", "changelog"]) -> list[str]:
    """Include a changed file that the document links to, as `README.md` to `docs/index.md`."""
    pattern, head = _PATH_PATTERNS[name], change.head
    link_targets = {
        posixpath.normpath(head.read_text(path))
        for path in head.root_names
        if re.search(pattern, path) and (entry := head.get_entry(path)) and entry.mode == SYMLINK
    }
    return [path for path in change.by_path if re.search(pattern, path) or path in link_targets]
