"""The interface of syntax detectors.

Syntax trees are too large to retain. A detector is called with each changed file while its tree is
in memory, possibly in a worker process, and returns picklable records.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ast_grep_py import SgNode

from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.outline import Definition, Outline
from gate.model.policy import CustomRule
from gate.model.roles import FileRoles
from gate.plugins.language import PatternKeywords
from gate.plugins.nodes import Kinds, get_line_range
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex
from gate.syntax.moved_lines import strip_formatting

MAX_NODE_EXCERPT_LINES = 6


@dataclass(kw_only=True)
class ChangedSource:
    """A parsed file and the change's edits to it."""

    source: SourceFile
    outline: Outline
    roles: FileRoles
    new_lines: frozenset[int]
    """The added lines that were neither moved nor only reformatted."""
    removed_text: str = ""
    """The removed lines after `strip_formatting`."""
    deletion_points: frozenset[int] = frozenset()
    """The lines before which other lines were removed."""
    custom_rules: tuple[CustomRule, ...] = ()
    line_offset: int | None = None
    """If `source` is a fragment, the number of lines that precede it in the file."""
    # Many nodes can share one very long line, so work that is linear in its length is cached.
    _excerpts: dict[range, str] = field(default_factory=dict, init=False)
    _searches: dict[tuple[str, range], bool] = field(default_factory=dict, init=False)

    @property
    def is_fragment(self) -> bool:
        return self.line_offset is not None

    def is_new(self, node: SgNode) -> bool:
        return not self.new_lines.isdisjoint(get_line_range(node))

    def is_modified(self, span: range) -> bool:
        """Return whether a line in `span` is new, or lines were removed from within it."""
        return not self.new_lines.isdisjoint(span) or not self.deletion_points.isdisjoint(span[1:])

    def is_test_line(self, line: int) -> bool:
        return self.source.is_test_file or line in self._test_region_lines

    @cached_property
    def enclosing_definitions(self) -> dict[int, Definition]:
        """The innermost definition that contains each line."""
        definitions = self.outline.definitions
        return {line: definition for definition in definitions for line in definition.lines}

    def consume_removed(self, text: str, *, in_comment: bool = False) -> bool:
        """Return whether the removed lines contain `text`. Each occurrence matches only once."""
        stripped = strip_formatting(text)
        start = self.removed_text.find(stripped)
        # `eval(x)` matches neither `literal_eval(x)` nor a call that was commented out.
        if start < 0 or (not in_comment and self.removed_text.endswith(("_", "#", "//"), 0, start)):
            return False
        self.removed_text = self.removed_text[:start] + self.removed_text[start + len(stripped) :]
        return True

    def find_in_changed_statements(self, kinds: Kinds) -> list[SgNode]:
        """Return the nodes of `kinds` in the top-level statements that have a new line."""
        statements = self._changed_statements
        return [node for parent in statements for node in self.source.find_within(parent, kinds)]

    def find_matches(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield the matches in new lines that start in code or at the start of a string."""
        source, regex = self.source, compile_regex(pattern)
        for line in sorted(self.new_lines):
            if not regex.search(source.lines[line - 1]):
                continue
            text, masked = source.code_lines[line - 1], source.masked_lines[line - 1]
            for match in regex.finditer(text):
                start = match.start()
                is_at_quote = compile_regex(r"""["'`]""").search(text, max(start - 1, 0), start + 1)
                follows_code = masked[max(start - 4, 0) : start].strip()
                if masked[start] != " " or (is_at_quote and follows_code):
                    yield line, match

    def has_match(self, pattern: str, span: range) -> bool:
        """Return whether `pattern` occurs in the lines of `span`, outside strings and comments."""
        if (pattern, span) not in self._searches:
            text = " ".join(self.source.masked_lines[span.start - 1 : span.stop - 1])
            self._searches[pattern, span] = bool(compile_regex(pattern).search(text))
        return self._searches[pattern, span]

    def iter_comment_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and text of each new line of each comment."""
        for comment in filter(self.is_new, self.source.comments):
            for line, text in enumerate(comment.text().split("\n"), get_line_range(comment).start):
                if line in self.new_lines:
                    yield line, text

    def create_issue(
        self, kind: IssueKind, lines: int | range, name: str = "", detail: str = ""
    ) -> CodeIssue:
        """Return an issue that is located at the first of `lines` and quotes all of them."""
        span = range(lines, lines + 1) if isinstance(lines, int) else lines
        if span not in self._excerpts:
            self._excerpts[span] = "\n".join(self.source.lines[span.start - 1 : span.stop - 1])
        line = span.start + (self.line_offset or 0)
        is_in_test = self.is_test_line(span.start)
        return CodeIssue(
            kind, self.source.path, line, self._excerpts[span], name, detail, is_in_test
        )

    @cached_property
    def _changed_statements(self) -> list[SgNode]:
        return list(filter(self.is_new, self.source.root.children()))

    @cached_property
    def _test_region_lines(self) -> set[int]:
        return {line for region in self.outline.test_regions for line in region}


type DetectFunction[T] = Callable[[ChangedSource], Iterable[T]]


class SyntaxDetector[T](NamedTuple):
    detect: DetectFunction[T]
    """A module-level function, because results are pickled with it as their key."""
    get_keywords: Callable[[PatternKeywords], Iterable[str]] | None = None
    """Returns lowercase substrings for a language. If set, one must occur in a new line.

    If a file cannot be parsed, each line with a keyword is parsed as a separate fragment. Only
    detectors with keywords run on fragments, and they must return `CodeIssue`s.
    """
