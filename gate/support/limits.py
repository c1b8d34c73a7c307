"""Size limits for parsed documents. They apply before validation, which is slow on large input.

The error texts are part of waiver fingerprints.
"""

from collections.abc import Iterator
from typing import Any

MAX_VALUES = 200_000
MAX_TASK_ENTRIES = 1000

_TASK_LIST_CUTOFF = 5 * MAX_TASK_ENTRIES
"""The list limit during parsing. `MAX_TASK_ENTRIES` is enforced later, on specific lists."""


def describe_long_list(subject: str) -> str:
    return f"{subject} is longer than the limit of {MAX_TASK_ENTRIES:,} entries."


def exceeds_task_list_cutoff(entry_count: int) -> bool:
    return entry_count > _TASK_LIST_CUTOFF


def check_value_count(value_count: int) -> None:
    if value_count > MAX_VALUES:
        raise ValueError(f"it expands to more than the limit of {MAX_VALUES:,} values.")


def check_task_lists(document: Any) -> None:
    """Raise ValueError if any list in `document` exceeds the cutoff."""
    for key, collection in _walk_collections(document):
        if isinstance(collection, list) and exceeds_task_list_cutoff(len(collection)):
            raise ValueError(describe_long_list(f"the list `{key}`" if key else "the list"))


def check_document_size(document: Any) -> None:
    """Raise ValueError if `document` has more than `MAX_VALUES` values."""
    value_count = 0
    for _, collection in _walk_collections(document):
        value_count += len(collection)
        check_value_count(value_count)


def _walk_collections(document: Any) -> Iterator[tuple[Any, list[Any] | dict[Any, Any]]]:
    """Yield each list and mapping, with its nearest key, before visiting its children."""
    pending = [(None, document)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            yield key, value
            pending += value.items()
        elif isinstance(value, list):
            yield key, value
            pending += ((key, item) for item in value)
