"""Parses another tool's YAML, including values with custom tags."""

from typing import Any, NamedTuple

import yaml

from gate.support.config_files import REFERENCE_TAG
from gate.support.strict_yaml import NativeLoader, StrictLoader, check_expansion, parse_documents


class _Reference(NamedTuple):
    """GitLab's `!reference [job, key]`."""

    keys: tuple[str, ...]


def _construct_tagged(
    loader: yaml.constructor.SafeConstructor, _suffix: str, node: yaml.Node
) -> Any:
    """Ignore every tag except `!reference`, and keep its value."""
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    if isinstance(node, yaml.SequenceNode):
        items = loader.construct_sequence(node, deep=True)
        return _Reference(tuple(map(str, items))) if node.tag == REFERENCE_TAG else items
    return node.value


class _TagLoader(StrictLoader):
    pass


class _NativeTagLoader(NativeLoader):
    pass


_TagLoader.add_multi_constructor("!", _construct_tagged)
_NativeTagLoader.add_multi_constructor("!", _construct_tagged)


def load_documents(text: str) -> list[Any]:
    """Raise `ValueError` for invalid YAML, or `RecursionError` for a cycle of references."""
    try:
        documents = parse_documents(text, _NativeTagLoader)
    except ValueError, RecursionError:
        # The slow loader accepts some other documents, and its error texts are in fingerprints.
        documents = parse_documents(text, _TagLoader)
    return [_ReferenceResolver(document).resolve(document) for document in documents]


class _ReferenceResolver:
    """Replaces references with their targets, within the limits that apply to aliases."""

    def __init__(self, document: Any) -> None:
        self._document = document
        self._value_count = 0
        self._character_count = 0

    def resolve(self, value: Any) -> Any:
        self._value_count += 1
        self._character_count += len(value) if isinstance(value, str) else 0
        check_expansion(self._value_count, self._character_count)
        if isinstance(value, _Reference):
            return self.resolve(self._find_target(value))
        if isinstance(value, dict):
            return {key: self.resolve(item) for key, item in value.items()}
        if not isinstance(value, list):
            return value
        items: list[Any] = []
        for item in value:
            resolved = self.resolve(item)
            is_spliced = isinstance(item, _Reference) and isinstance(resolved, list)
            items += resolved if is_spliced else [resolved]
        return items

    def _find_target(self, reference: _Reference) -> Any:
        """Return the value that `reference` names, or its text if that is not in the document."""
        target = self._document
        for key in reference.keys:
            if isinstance(target, _Reference):
                target = self.resolve(target)
            if not (isinstance(target, dict) and key in target):
                return f"{REFERENCE_TAG} [{', '.join(reference.keys)}]"
            target = target[key]
        return target
