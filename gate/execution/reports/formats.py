"""Detect a report's format from its content, and parse it."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gate.execution.reports import lcov, sarif, text
from gate.plugins.parsed_report import InvalidReportError, ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import OutputDialect, ReportParser
from gate.support.documents import decode_leniently
lazy from gate.execution.reports import checkstyle, junit, trx, xml, xml_coverage

_MAX_REPORT_BYTES = 256 * 2**20


def parse_report(
    file: Path, paths: PathResolver, dialects: Sequence[OutputDialect]
) -> ParsedReport:
    try:
        report = _select_parser(file, dialects)(file, paths)
    except InvalidReportError as error:
        report = ParsedReport(errors=[str(error)])
    except OSError as error:
        report = ParsedReport(errors=[f"cannot be read ({error.strerror})"])
    report.errors = [f"the report `{file}` {error}" for error in report.errors]
    return report


def _select_parser(file: Path, dialects: Sequence[OutputDialect]) -> ReportParser:
    if file.stat().st_size > _MAX_REPORT_BYTES:
        raise InvalidReportError(f"is larger than the limit of {_MAX_REPORT_BYTES // 2**20} MiB")
    with file.open("rb") as stream:
        header = decode_leniently(stream.read(4096)).lstrip()
    if not header:
        raise InvalidReportError("is empty")
    header = re.sub(r"\A(?:#.*\s+)+", "", header)  # LCOV allows comments
    if header.startswith("<"):
        return _select_xml_parser(file, dialects)
    parsers: dict[str, ReportParser] = {
        "{": sarif.parse_sarif,
        "TN:": lcov.parse_lcov,
        "SF:": lcov.parse_lcov,
    }
    for dialect in dialects:
        parsers.update(dialect.report_parsers)
    for prefix, parser in parsers.items():
        if header.startswith(prefix):
            return parser
    return partial(text.parse_text_report, dialects=dialects)


def _select_xml_parser(file: Path, dialects: Sequence[OutputDialect]) -> ReportParser:
    parse_junit = partial(junit.parse_junit, dialects=dialects)
    parsers: dict[str, ReportParser] = {
        "testsuites": parse_junit,
        "testsuite": parse_junit,
        "TestRun": trx.parse_trx,
        "checkstyle": checkstyle.parse_checkstyle,
        "coverage": xml_coverage.parse_cobertura,
        "report": xml_coverage.parse_jacoco,
    }
    if (tag := xml.read_root_tag(file)) not in parsers:
        raise InvalidReportError(f"is XML of no known format (its root is `{tag[:50]}`)")
    return parsers[tag]
