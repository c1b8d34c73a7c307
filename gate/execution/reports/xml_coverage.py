"""Parse Cobertura and JaCoCo line coverage."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from gate.execution.reports import xml
from gate.execution.reports.lcov import is_nonzero
from gate.plugins.parsed_report import InvalidReportError, ParsedReport, parse_line_number
from gate.plugins.path_resolver import PathResolver

_CLASS_TAG = rb"(<class\s[^<>]*+>)"
_MAX_SOURCE_DIRECTORIES = 100


def parse_jacoco(file: Path, paths: PathResolver) -> ParsedReport:
    report, report_path = ParsedReport(), paths.get_relative_path(file) or ""
    # `class` elements are requested only so that their memory is released.
    for element, ancestors in xml.iter_elements(file, ("sourcefile", "class")):
        if element.tag == "sourcefile":
            name = f"{ancestors[-1].get('name', '')}/{element.get('name', '')}".lstrip("/")
            path = paths.resolve_measured(paths.find_by_suffix(name, report_path) or name)
            for line in element.iterfind("line"):
                line_number = parse_line_number(line.get("nr")) or 0
                report.add_line_coverage(path, line_number, is_nonzero(line.get("ci", "")))
    return report


def parse_cobertura(file: Path, paths: PathResolver) -> ParsedReport:
    return _CoberturaParser(paths).parse(file)


def _may_hide_tags(chunk: bytes) -> bool:
    """A complete comment without a tag, as coverage.py writes, hides none."""
    return b"<![CDATA[" in chunk or bool(re.search(rb"<!--(?![^<]*-->)", chunk))


class _CoberturaParser:
    """Builds no element tree, because most of a report describes unchanged files."""

    def __init__(self, paths: PathResolver) -> None:
        self._paths = paths
        self._parser = expat.ParserCreate()
        self._report = ParsedReport()
        self._source_directories: list[str] = []
        self._text_parts: list[str] = []
        self._class_path: str | None = None
        self._is_class_needed = True
        self._depth = 0
        self._skipped_depth: int | None = None
        """The depth of the open element whose descendants are ignored."""

    def parse(self, file: Path) -> ParsedReport:
        self._parser.StartElementHandler = self._start_element
        self._parser.EndElementHandler = self._end_element
        xml.parse_chunks(self._parser, self._read_needed_chunks(file))
        return self._report

    def _read_needed_chunks(self, file: Path) -> Iterator[bytes]:
        """Yield the file without the content of each class that `_start_element` rejects."""
        has_markup_as_text = False
        for chunk in xml.read_chunks(file):
            # A comment or a CDATA section can contain a tag, and can continue in the next chunk.
            has_markup_as_text = has_markup_as_text or _may_hide_tags(chunk)
            if has_markup_as_text:
                yield chunk
                continue
            prefix, *parts = re.split(_CLASS_TAG, chunk)
            yield prefix
            for tag, content in zip(parts[::2], parts[1::2], strict=True):
                self._is_class_needed = True
                yield tag
                if self._is_class_needed or tag.endswith(b"/>"):
                    yield content
                else:
                    yield content[max(0, content.find(b"</class>")) :]

    def _start_element(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        xml.check_depth(self._depth)
        if self._skipped_depth is not None:
            return
        if tag == "line":
            line_number = parse_line_number(attributes.get("number")) or 0
            is_covered = is_nonzero(attributes.get("hits", ""))
            self._report.add_line_coverage(self._class_path, line_number, is_covered)
        elif tag == "class":
            name = attributes.get("filename")
            directories = self._source_directories[:_MAX_SOURCE_DIRECTORIES]
            path = name and self._paths.resolve_measured(name, *directories)
            self._is_class_needed = bool(path)
            if path:
                self._class_path = path
                self._report.coverage.setdefault(path, {})
            else:
                self._skipped_depth = self._depth
        elif tag == "methods":  # They repeat the lines of their class.
            self._skipped_depth = self._depth
        elif tag == "source":
            self._skipped_depth = self._depth
            self._parser.CharacterDataHandler = self._text_parts.append
        elif tag == "project":
            raise InvalidReportError("is in Clover's format. Write Cobertura or LCOV instead")

    def _end_element(self, _tag: str) -> None:
        if self._depth == self._skipped_depth:
            self._skipped_depth = self._parser.CharacterDataHandler = None
            if self._text_parts:
                self._source_directories.append("".join(self._text_parts).strip())
                self._text_parts.clear()
        self._depth -= 1
