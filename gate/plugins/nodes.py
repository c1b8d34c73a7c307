"""Functions on ast-grep nodes that do not depend on the grammar."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any

from ast_grep_py import SgNode, SgRoot

type Kinds = tuple[str, ...]
"""Node kinds of a tree-sitter grammar."""
type Query = Mapping[str, Any]
"""An ast-grep rule."""


def find_matches(node: SgNode, query: Query) -> list[SgNode]:
    """Return the nodes at or below `node` that match `query`, in source order."""
    config: Any = {"rule": query}
    return node.find_all(config)


def find_by_kinds(node: SgNode, kinds: Iterable[str]) -> list[SgNode]:
    """Return the nodes of `kinds` at or below `node`, in source order."""
    selector = ", ".join(dict.fromkeys(kinds))
    return find_matches(node, {"kind": selector}) if selector else []


def walk_ancestors(node: SgNode, boundary: SgNode) -> Iterator[tuple[SgNode, SgNode]]:
    """Yield each ancestor of `node` below `boundary`, with its child on the path to `node`."""
    for parent in node.ancestors():
        if parent == boundary:
            return
        yield parent, node
        node = parent


def get_named_children(node: SgNode | None) -> list[SgNode]:
    """Return the named children of `node`, except comments."""
    children = node.named_children() if node else []
    return [child for child in children if "comment" not in child.kind()]


def find_child(node: SgNode | None, *kinds: str) -> SgNode | None:
    """Return the first child of `node` that has one of `kinds`."""
    children = node.children() if node else []
    return next((child for child in children if child.kind() in kinds), None)


def get_kind(node: SgNode | None) -> str:
    return node.kind() if node else ""


def get_text(node: SgNode | None) -> str:
    return node.text() if node else ""


def get_start(node: SgNode) -> int:
    """Return the character offset at which `node` starts."""
    return node.replace("").start_pos


def get_offsets(node: SgNode) -> range:
    """Return the character offsets of `node`."""
    # `replace` only builds an edit, in constant time. `SgNode.range` is linear in the column.
    edit = node.replace("")
    return range(edit.start_pos, edit.end_pos)


def get_line(node: SgNode) -> int:
    """Return the 1-based line number at which `node` starts."""
    return bisect_right(_index_line_starts(node.get_root()), get_start(node))


def get_line_range(node: SgNode) -> range:
    line_starts = _index_line_starts(node.get_root())
    offsets = get_offsets(node)
    first_line = bisect_right(line_starts, offsets.start)
    return range(first_line, bisect_left(line_starts, offsets.stop, first_line) + 1)


@lru_cache(maxsize=1)  # an entry keeps its tree in memory
def _index_line_starts(tree: SgRoot) -> list[int]:
    """Return each line's start offset. The blank lines before the root node all get offset 0."""
    root = tree.root()
    position = root.range().start
    line_lengths = [len(line) + 1 for line in root.text().split("\n")[:-1]]
    _, *line_starts = accumulate(line_lengths, initial=position.index)
    return [0] * (position.line + 1) + line_starts
