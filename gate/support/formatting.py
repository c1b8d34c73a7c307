"""Formats counts, lists and text for messages. The output is part of waiver fingerprints."""

from collections.abc import Iterable, Sequence


def format_count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def format_list(names: Sequence[str], limit: int = 5) -> str:
    """Join the first `limit` names, followed by the number of omitted names."""
    joined = ", ".join(names[:limit])
    return f"{joined} and {len(names) - limit:,} more" if len(names) > limit else joined


def format_code_list(names: Iterable[str], limit: int = 5) -> str:
    """Like `format_list`, with each name in backticks."""
    return format_list([f"`{name}`" for name in names], limit)


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1].rstrip() + "…"


def format_title(name: str) -> str:
    return name.replace("_", " ").capitalize()
