"""The single pass over a changed file: parse it, build its outline and run the detectors."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from msgspec import Struct, field

from gate.model.outline import Outline
from gate.model.policy import CustomRule
from gate.model.tree import decode_source
from gate.plugins.language import NEVER
from gate.plugins.nodes import get_line_range
from gate.plugins.registry import Registry
from gate.plugins.source_file import find_exceeded_limit
from gate.support.code_text import compile_regex
from gate.syntax.detector import ChangedSource, DetectFunction, SyntaxDetector
from gate.syntax.moved_lines import LineChanges, strip_formatting
from gate.syntax.outline_parser import parse_outline
from gate.syntax.parse_failures import find_encoding_problem, find_unrecovered_error

MAX_FRAGMENTS = 500

_FRAGMENT_CONTEXT_LINES = 3
_FRAGMENT_CONTEXT_LENGTH = 300


class FileInput(Struct, frozen=True):
    path: str
    data: bytes
    hunk_spans: list[range]
    """This version's lines in each hunk. A span is empty if only the other version has lines."""
    line_changes: LineChanges | None = None
    """None for the base version, of which only the outline is needed."""

    @property
    def is_base(self) -> bool:
        return self.line_changes is None


class FileAnalysis(Struct):
    path: str
    is_base: bool
    outline: Outline | None
    results: dict[DetectFunction[Any], list[Any]] = field(default_factory=dict)
    parse_error: str | None = None
    is_complete: bool = True
    """False if `parse_error` hid part of the change from the detectors."""
    exceeds_fragment_limit: bool = False


class FileAnalyzer:
    def __init__(
        self,
        registry: Registry,
        detectors: Sequence[SyntaxDetector[Any]],
        custom_rules: tuple[CustomRule, ...],
    ) -> None:
        self._registry = registry
        self._custom_rules = custom_rules
        # Keywords are only a prefilter, so each detector uses the union over all languages.
        language_keywords = [language.patterns.keywords for language in registry.languages.values()]
        self._keywords_by_detector = {
            detect: {keyword for entry in language_keywords for keyword in get_keywords(entry)}
            if get_keywords
            else None
            for detect, get_keywords in detectors
        }

    def analyze_file(self, file: FileInput) -> FileAnalysis:
        text = decode_source(file.data)
        source = self._registry.parse_file(file.path, text)
        outline = parse_outline(source, partial(_overlaps, file.hunk_spans)) if source else None
        analysis = FileAnalysis(file.path, file.is_base, outline)
        if file.line_changes is None:
            return analysis

        new_lines = frozenset(file.line_changes.new_lines)
        removed_text = "\n".join(map(strip_formatting, file.line_changes.deleted_lines))
        if not (source and outline):
            if language := self._registry.get_language(file.path):
                analysis.parse_error = find_exceeded_limit(text, language)
            analysis.is_complete = False
            self._analyze_fragments(analysis, text, new_lines, removed_text)
            return analysis

        code = ChangedSource(
            source=source,
            outline=outline,
            roles=self._registry.roles,
            new_lines=new_lines,
            removed_text=removed_text,
            deletion_points=frozenset(span.start for span in file.hunk_spans if not span),
            custom_rules=self._custom_rules,
        )
        analysis.results = dict(self._run_detectors(code))

        analysis.parse_error = find_encoding_problem(source, file.data, file.line_changes.new_lines)
        error_line = find_unrecovered_error(source, new_lines | code.deletion_points)
        analysis.is_complete = not (analysis.parse_error or error_line)
        if outline.error_line and not analysis.parse_error:
            analysis.parse_error = f"unreadable syntax at line {error_line or outline.error_line}"
        if analysis.parse_error:
            error_lines = {n for error in source.find_all("ERROR") for n in get_line_range(error)}
            self._analyze_fragments(analysis, text, new_lines & error_lines, removed_text)
        return analysis

    def _analyze_fragments(
        self, analysis: FileAnalysis, text: str, lines: frozenset[int], removed_text: str
    ) -> None:
        """Parse the code around each keyword in `lines`, and run the detectors on it."""
        keywords = {word for words in self._keywords_by_detector.values() for word in words or ()}
        pattern = "|".join(map(re.escape, sorted(keywords))) or NEVER
        fragments = _extract_fragments(text, lines, compile_regex(pattern))
        language = self._registry.get_language(analysis.path)
        prefix = language.code_prefix if language else ""
        first_line = prefix.count("\n") + 1
        for line, fragment in islice(fragments, MAX_FRAGMENTS):
            if not (source := self._registry.parse_file(analysis.path, prefix + fragment)):
                continue
            code = ChangedSource(
                source=source,
                outline=parse_outline(source),
                roles=self._registry.roles,
                new_lines=frozenset({first_line}),
                removed_text=removed_text,
                line_offset=line - first_line,
            )
            for detect, issues in self._run_detectors(code):
                results = analysis.results.setdefault(detect, [])
                reported = {(issue.line, issue.kind, issue.name) for issue in results}
                results += [new for new in issues if (new.line, new.kind, new.name) not in reported]
        if next(fragments, None):
            analysis.exceeds_fragment_limit = True
            analysis.is_complete = False

    def _run_detectors(
        self, code: ChangedSource
    ) -> Iterator[tuple[DetectFunction[Any], list[Any]]]:
        lines = code.source.lines
        new_text = "\n".join([lines[line - 1] for line in code.new_lines]).lower()
        for detect, keywords in self._keywords_by_detector.items():
            if keywords is None:
                is_applicable = not code.is_fragment
            else:
                is_applicable = any(map(new_text.__contains__, keywords))
            if is_applicable and (results := list(detect(code))):
                yield detect, results


def _overlaps(sorted_spans: list[range], lines: range) -> bool:
    index = bisect_left(sorted_spans, lines.stop + 1, key=lambda span: span.start)
    return index > 0 and sorted_spans[index - 1].stop >= lines.start


def _extract_fragments(
    text: str, line_numbers: frozenset[int], keyword_regex: re.Pattern[str]
) -> Iterator[tuple[int, str]]:
    lines, limit = text.split("\n"), _FRAGMENT_CONTEXT_LENGTH
    for number in sorted(line_numbers):
        line, covered_until = lines[number - 1].strip(), 0
        # U+0130 alone lowercases to two characters, which would shift the match offsets.
        for match in keyword_regex.finditer(line.replace("\u0130", "I").lower()):
            if len(line) <= limit:
                next_lines = lines[number : number + _FRAGMENT_CONTEXT_LINES]
                yield number, "\n".join([line, *(next_line[:limit] for next_line in next_lines)])
                break
            if match.start() >= covered_until:
                start = max(0, match.start() - limit)
                start = max(start, line.rfind(";", start, match.start()) + 1)
                yield number, line[start : match.end() + limit].strip()
                covered_until = match.end() + limit // 2
