"""Compares the style of new code with the configured or prevailing convention."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from gate.analysis.code.editorconfig import EditorConfig
from gate.analysis.code.style_conventions import (
    MAX_LINE_LENGTH,
    SORTED_IMPORTS,
    Aspect,
    sample_styles,
)
from gate.analysis.context import AnalysisContext
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.roles import is_vendored
from gate.model.tree import walk_up
from gate.support.code_text import compile_regex
from gate.syntax.detector import ChangedSource, SyntaxDetector
from gate.syntax.outline_parser import parse_outline

_MIN_SAMPLES = {Aspect.NAMING: 4, Aspect.INDENTATION: 3, Aspect.QUOTES: 8, Aspect.IMPORT_ORDER: 8}
_MIN_DOMINANT_SHARE = 0.95
_MAX_FILES_PER_DIRECTORY = 8
_MAX_DIRECTORIES = 40
_TASK_STYLE_PATTERNS = {
    Aspect.NAMING: {"snake_case": "snake", "camelCase": "camel"},
    Aspect.INDENTATION: {
        "tabs": "tab",
        **{f"{width} spaces": rf"(?<!\d){width}[ _-]?sp" for width in (2, 3, 4, 8)},
    },
    Aspect.QUOTES: {"single quotes": "single", "double quotes": "double"},
    Aspect.IMPORT_ORDER: {SORTED_IMPORTS: r"(?<!un)sorted|alphabet"},
}

type _StyleCounts = Counter[tuple[Aspect, str]]


class _FileStyles(Struct, frozen=True):
    path: str
    language: str
    unchanged_counts: _StyleCounts
    first_new_lines: dict[tuple[Aspect, str], tuple[int, str]]
    """The number and text of the first new line with each style."""


class _Convention(NamedTuple):
    style: str | None
    origin: IssueKind


def _detect_styles(code: ChangedSource) -> Iterator[_FileStyles]:
    source = code.source
    if not code.new_lines or code.outline.error_line:
        return
    file = _FileStyles(source.path, source.language.name, Counter(), {})
    for sample in sample_styles(source, code.outline):
        aspect, style, line = sample.aspect, sample.style, sample.line
        if line not in code.new_lines:
            file.unchanged_counts[aspect, style] += 1
        elif (aspect, style) not in file.first_new_lines:
            text = source.lines[line - 1]
            name = compile_regex(r"(\w+) ?[(=<]").search(text[:MAX_LINE_LENGTH])
            is_existing_name = aspect is Aspect.NAMING and name and code.consume_removed(name[1])
            if not is_existing_name:
                file.first_new_lines[aspect, style] = line, text
    yield file


DETECTOR = SyntaxDetector(_detect_styles)


def find_style_mismatches(context: AnalysisContext) -> Iterator[CodeIssue]:
    files = context.index.get_results(DETECTOR)
    resolver = _ConventionResolver(context, files)
    for file in files:
        reported_aspects = set()
        for (aspect, style), (line, text) in file.first_new_lines.items():
            if aspect in reported_aspects or style == SORTED_IMPORTS:
                continue
            expected, origin = resolver.resolve_convention(file, aspect, style)
            matches_any_width = expected == "spaces" and style.endswith(expected)
            if expected and expected != style and not matches_any_width:
                reported_aspects.add(aspect)
                yield CodeIssue(origin, file.path, line, text, style, expected)


class _ConventionResolver:
    def __init__(self, context: AnalysisContext, files: list[_FileStyles]) -> None:
        self._context = context
        self._editorconfig = EditorConfig(context.change.base_tip)
        self._list_files = cache(self._list_base_files)
        self._directory_counts: dict[tuple[str, str], _StyleCounts] = {}
        self._changed_file_counts: dict[str, _StyleCounts] = defaultdict(Counter)
        for file in files:
            self._changed_file_counts[file.language].update(file.unchanged_counts)

    def resolve_convention(self, file: _FileStyles, aspect: Aspect, style: str) -> _Convention:
        """Return the convention that applies to a new line of `file` that has `style`."""
        file_style = _get_dominant_style(file.unchanged_counts, aspect)
        if file_style != style and (configured := self._get_configured_style(file.path, aspect)):
            return configured
        # Files group their imports too differently for a neighbor to set the order.
        if file_style or file.unchanged_counts[aspect, style] or aspect is Aspect.IMPORT_ORDER:
            return _Convention(file_style, IssueKind.FILE_STYLE)
        # Parsing a directory is slow, and unnecessary if `style` dominates in the changed files.
        counts = self._changed_file_counts[file.language]
        if _get_dominant_style(counts, aspect) != style:
            counts = self._sample_directory(file)
        return _Convention(_get_dominant_style(counts, aspect), IssueKind.DIRECTORY_STYLE)

    def _get_configured_style(self, path: str, aspect: Aspect) -> _Convention | None:
        if aspect is Aspect.INDENTATION:
            settings = self._editorconfig.get_settings(path)
            size = settings.get("indent_size", "")
            spaces = f"{size} spaces" if size.isdigit() else "spaces"
            if style := {"tab": "tabs", "space": spaces}.get(settings.get("indent_style", "")):
                return _Convention(style, IssueKind.EDITORCONFIG_STYLE)
        code_style = self._context.task.code_style if self._context.task else {}
        key_prefix = aspect[:5]  # also matches keys such as `indent` and `import_order`
        text = " ".join(code_style[key] for key in code_style if key.startswith(key_prefix)).lower()
        patterns = _TASK_STYLE_PATTERNS[aspect]
        styles = [style for style in patterns if compile_regex(patterns[style]).search(text)]
        return _Convention(styles[0], IssueKind.TASK_STYLE) if len(styles) == 1 else None

    def _sample_directory(self, file: _FileStyles) -> _StyleCounts:
        """Sample the nearest enclosing directory that has base files in the same language."""
        directories = walk_up(posixpath.dirname(file.path))
        directory = next(
            (path for path in directories if self._list_files(path, file.language)), ""
        )
        key = (directory, file.language)
        if key not in self._directory_counts and len(self._directory_counts) < _MAX_DIRECTORIES:
            counts = self._directory_counts[key] = Counter()
            for path in self._list_files(*key)[:_MAX_FILES_PER_DIRECTORY]:
                text = self._context.change.base.read_text(path)
                if source := self._context.index.parse_file(path, text):
                    samples = sample_styles(source, parse_outline(source))
                    counts.update((sample.aspect, sample.style) for sample in samples)
        return self._directory_counts.get(key, Counter())

    def _list_base_files(self, directory: str, language_name: str) -> list[str]:
        registry = self._context.registry
        language = registry.languages[language_name]
        names = self._context.change.base.directories.get(directory, ())
        paths = (
            posixpath.join(directory, n) for n in names if registry.get_language(n) is language
        )
        return [path for path in paths if not is_vendored(path)]


def _get_dominant_style(counts: _StyleCounts, aspect: Aspect) -> str | None:
    styles = Counter({style: count for (key, style), count in counts.items() if key is aspect})
    if styles.total() < _MIN_SAMPLES[aspect]:
        return None
    [(style, count)] = styles.most_common(1)
    return style if count >= _MIN_DOMINANT_SHARE * styles.total() else None
