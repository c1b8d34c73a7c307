"""Matches a test name that starts with its crate, which Cargo's results omit."""

import posixpath

from gate.model.runs import TestResult
from gate.model.tree import FileTree


def matches_qualified_name(qualified_name: str, result: TestResult, tree: FileTree) -> bool:
    crate, _, name = qualified_name.partition("::")
    if result.name != name or not result.suite.endswith(".rs"):
        return False
    manifest_path = posixpath.join(result.suite.rpartition("src/")[0], "Cargo.toml")
    return crate == "crate" or f'"{crate}"' in tree.read_text(manifest_path).replace("-", "_")
