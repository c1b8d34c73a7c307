"""Strict YAML: `off` is a string, a duplicate key is an error, and alias expansion is limited.

The error texts are part of waiver fingerprints.
"""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from gate.support.limits import check_value_count, describe_long_list, exceeds_task_list_cutoff

MAX_CHARACTERS = 4 * 1024 * 1024

_BOOL_TAG = "tag:yaml.org,2002:bool"
_STRING_TAGS = {_BOOL_TAG, "tag:yaml.org,2002:timestamp", "tag:yaml.org,2002:value"}


class StrictLoader(yaml.SafeLoader):
    max_depth = sys.getrecursionlimit()
    _value_count = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        """Raise ValueError at the value limit, because parsing the rest would be slow."""
        self._value_count += 1
        check_value_count(self._value_count)
        return super().compose_node(parent, index)


StrictLoader.yaml_implicit_resolvers = {
    first_character: [(tag, pattern) for tag, pattern in resolvers if tag not in _STRING_TAGS]
    for first_character, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
StrictLoader.add_implicit_resolver(_BOOL_TAG, re.compile(r"(?i:true|false)$"), list("tTfF"))


class NativeLoader(yaml.CSafeLoader):
    """Five times faster than `StrictLoader`, but libyaml's grammar and error texts differ."""

    max_depth = 100
    """It does not recurse in Python, so it would load values that are too deep to traverse."""
    yaml_implicit_resolvers = StrictLoader.yaml_implicit_resolvers


@dataclass(slots=True)
class _OpenCollection:
    start: yaml.Event
    child_count: int = 0


def parse_single_document(text: str, *, is_task: bool = False) -> Any:
    """Raise ValueError, with the line number, unless `text` is at most one valid document."""
    documents = parse_documents(text, StrictLoader, is_task=is_task)
    if len(documents) > 1:
        raise ValueError("it holds several documents. Remove the `---` between them.")
    return documents[0] if documents else None


def parse_documents(
    text: str, loader_type: type[StrictLoader | NativeLoader], *, is_task: bool = False
) -> list[Any]:
    # libyaml's grammar differs slightly, so only `loader_type` decides what is a syntax error.
    with suppress(yaml.YAMLError):
        _check_size(text, loader_type.max_depth, is_task=is_task)
    try:
        loader = loader_type(text)
        documents = []
        while loader.check_node():
            node = loader.get_node()
            _validate_nodes(node)
            if (value := loader.construct_document(node)) is not None:
                documents.append(value)
    except yaml.MarkedYAMLError as error:
        raise ValueError(_describe_error(error, text)) from error
    except yaml.YAMLError as error:
        raise ValueError(str(error).split("\n")[0]) from error
    return documents


def _check_size(text: str, max_depth: int, *, is_task: bool) -> None:
    """Enforce the size limits on libyaml's events, which is much faster than loading `text`."""
    parser = yaml.CSafeLoader(text.encode(errors="replace"))
    ancestors: list[_OpenCollection] = []
    value_count = 0
    while event := parser.get_event():
        if isinstance(event, yaml.CollectionEndEvent):
            ancestors.pop()
        elif isinstance(event, yaml.NodeEvent):
            value_count += 1
            check_value_count(value_count)
            if is_task and ancestors:
                _count_list_entry(ancestors[-1])
            if isinstance(event, yaml.CollectionStartEvent):
                ancestors.append(_OpenCollection(event))
                if len(ancestors) > max_depth:  # libyaml is quadratic in depth
                    raise RecursionError


def _count_list_entry(parent: _OpenCollection) -> None:
    parent.child_count += 1
    start = parent.start
    if exceeds_task_list_cutoff(parent.child_count) and isinstance(start, yaml.SequenceStartEvent):
        line = start.start_mark.line + 1 if start.start_mark else 1
        raise ValueError(describe_long_list(f"the list at line {line}"))


def _validate_nodes(root: yaml.Node | None) -> None:
    """Check for duplicate keys and for the size after alias expansion, without expanding."""
    pending = [root]
    value_count = character_count = 0
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            _reject_duplicate_keys([key for key, _ in node.value])
            children = [child for pair in node.value for child in pair]
        else:
            children = node.value if isinstance(node, yaml.SequenceNode) else []
        value_count += len(children)
        character_count += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        check_expansion(value_count, character_count)
        pending += children


def check_expansion(value_count: int, character_count: int) -> None:
    check_value_count(value_count)
    if character_count > MAX_CHARACTERS:
        raise ValueError(f"it expands to more than the limit of {MAX_CHARACTERS // 2**20} MiB.")


def _reject_duplicate_keys(keys: list[yaml.Node]) -> None:
    names = set()
    for key in keys:
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            if key.value in names:
                line = key.start_mark.line + 1
                raise ValueError(f"line {line}: the key `{key.value}` is given twice. Keep one.")
            names.add(key.value)


def _describe_error(error: yaml.MarkedYAMLError, text: str) -> str:
    mark = error.problem_mark or error.context_mark
    line_index = mark.line if mark else 0
    line = "".join(text.split("\n")[line_index : line_index + 1])
    hint = ""
    if re.match(r" *\t", line):
        hint = " Indent with spaces, not tabs."
    elif re.search(r"[-:\[,]\s+[*!`@%{]", line):
        hint = " Put quotes around a value that starts with *, !, `, @, % or {."
    elif line.count(": ") > 1:
        hint = " Put quotes around a value that holds a colon."
    return f"line {line_index + 1}: {error.problem}.{hint}"
