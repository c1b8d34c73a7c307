"""Decides whether two messages of one rule, at one location, describe the same problem."""

from collections.abc import Iterable
from functools import cached_property

from gate.analysis.diagnostics.keys import POSITION
from gate.model.change import Change, FileVersion
from gate.model.runs import Diagnostic
from gate.support.code_text import compile_regex, extract_words
from gate.syntax.index import SyntaxIndex

_NUMBER = r"(?<![\w.])\d{1,15}(?:\.\d+)?\b"
_METRIC = (
    r"(?i)\btoo (?:many|few|long|complex|high|large|deep)|complexity|\bexceed|\bmax(?:imum)?\b"
    r"|\d ?[>/] ?\d"
)
_MINIMUM = r"(?i)\btoo few\b"
_UNION_KEYWORDS = {"Union", "Optional", "None", "more"}
"""Words that a type checker adds or drops when a union gains or loses a member."""


def is_improved_metric(old: Diagnostic, new: Diagnostic) -> bool:
    """Return whether both report one measurement, and it is closer to its limit in `new`."""
    number = compile_regex(_NUMBER)
    is_same_text = number.sub("", old.message) == number.sub("", new.message)
    if not (is_same_text and compile_regex(_METRIC).search(old.message)):
        return False
    values = zip(number.findall(old.message), number.findall(new.message), strict=False)
    differences = [float(after) - float(before) for before, after in values if before != after]
    # RuboCop prints the components of a measurement before its total.
    return not differences or (differences[-1] > 0) == bool(
        compile_regex(_MINIMUM).search(old.message)
    )


class WordingComparator:
    """A word may leave a message only if the change removes it, and enter only if it adds it."""

    def __init__(self, change: Change, index: SyntaxIndex) -> None:
        self._change = change
        self._index = index

    def follows_edits(self, old: Diagnostic, new: Diagnostic) -> bool:
        """Accept any edited word, as in a changed union. It is sound only on an unchanged line."""
        return _differs_only_by(old, new, *self._edited_words)

    def follows_renames(self, old: Diagnostic, new: Diagnostic) -> bool:
        """Accept only reordered words, and the names of renamed definitions and modules."""
        return _differs_only_by(old, new, *self._renamed_words)

    @cached_property
    def _edited_words(self) -> tuple[set[str], set[str]]:
        files = self._change.files
        removed = (line for file in files for line in file.get_removed_lines().values())
        added = (line for file in files for line in file.get_added_lines().values())
        old_names, new_names = self._renamed_words
        return (
            extract_words("\n".join(removed)) | old_names | _UNION_KEYWORDS,
            extract_words("\n".join(added)) | new_names | _UNION_KEYWORDS,
        )

    @cached_property
    def _renamed_words(self) -> tuple[set[str], set[str]]:
        old_names = self._collect_names(file.old for file in self._change.files)
        new_names = self._collect_names(file.new for file in self._change.files)
        return old_names - new_names, new_names - old_names

    def _collect_names(self, versions: Iterable[FileVersion | None]) -> set[str]:
        names = set()
        for version in filter(None, versions):
            names |= extract_words(version.path)
            if outline := self._index.get_outline(version.tree, version.path):
                names.update(definition.name for definition in outline.definitions)
        return names


def _differs_only_by(
    old: Diagnostic, new: Diagnostic, removed_words: set[str], added_words: set[str]
) -> bool:
    old_text, new_text = (compile_regex(POSITION).sub("", d.message) for d in (old, new))
    old_numbers, new_numbers = (
        sorted(compile_regex(_NUMBER).findall(t)) for t in (old_text, new_text)
    )
    if old_numbers != new_numbers and compile_regex(_METRIC).search(old_text):
        return False
    old_words, new_words = extract_words(old_text), extract_words(new_text)
    return old_words - new_words <= removed_words and new_words - old_words <= added_words
