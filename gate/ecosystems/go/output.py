"""Go's import paths in reports, and its coverage profiles."""

import re
from pathlib import Path

from gate.plugins.parsed_report import InvalidReportError, ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import JUnitClass, OutputDialect, TestContainer
from gate.support.code_text import compile_regex

_MAX_PROFILE_LINES = 20_000_000
_PROFILE_BLOCK = r"(.+):(\d{1,9})\.\d+,(\d{1,9})\.\d+ \d+ (\d+)"
_MODULE_DIRECTIVE = r'(?m)^module[ \t]+"?([^\s"]+)'


class ModuleIndex:
    """The Go modules of a workspace."""

    def __init__(self, paths: PathResolver) -> None:
        self._paths = paths
        modules = [
            (directive[1], file.parent)
            for file in (paths.root / path for path in paths.find_by_name("go.mod"))
            if (directive := re.search(_MODULE_DIRECTIVE, paths.read_text(file)))
        ]
        # Modules nest, so the longest name has priority.
        self._modules = sorted(modules, key=lambda module: (-len(module[0]), len(module[1].parts)))

    def get_absolute_path(self, import_path: str) -> str | None:
        """Return the location of a package or file, or None if no module contains it."""
        for name, directory in self._modules:
            if f"{import_path}/".startswith(f"{name}/"):
                return f"{directory}{import_path.removeprefix(name)}"
        return None

    def get_package_directory(self, package: str) -> str | None:
        directory = self.get_absolute_path(package)
        return directory and self._paths.get_relative_path(directory)


def _resolve_junit_class(junit_class: JUnitClass, paths: PathResolver) -> TestContainer | None:
    if "/" not in junit_class.name:
        return None
    directory = ModuleIndex(paths).get_package_directory(junit_class.name)
    return TestContainer(directory) if directory else None


def _parse_coverage_profile(file: Path, paths: PathResolver) -> ParsedReport:
    blocks: dict[tuple[str, int, int], bool] = {}
    with file.open(encoding="utf-8-sig", errors="replace") as records:
        for line_number, record in enumerate(map(str.strip, records), 1):
            if block := compile_regex(_PROFILE_BLOCK).fullmatch(record):
                key = (block[1], int(block[2]), int(block[3]))
                blocks[key] = bool(block[4].strip("0")) or blocks.get(key, False)
            elif record and not record.startswith("mode:"):
                raise InvalidReportError(f"is cut off or damaged at line {line_number}")
    if sum(abs(last - first) for _, first, last in blocks) > _MAX_PROFILE_LINES:
        raise InvalidReportError(f"covers more than {_MAX_PROFILE_LINES:,} lines")
    report, modules = ParsedReport(), ModuleIndex(paths)
    for (name, first, last), is_covered in blocks.items():
        path = paths.resolve_measured(modules.get_absolute_path(name) or name)
        for line in range(first, last + 1):
            report.add_line_coverage(path, line, is_covered)
    return report


OUTPUT_DIALECT = OutputDialect(
    temporary_directory_patterns=(r"go-build\d+",),
    dependency_directories=("pkg/mod",),
    resolve_junit_class=_resolve_junit_class,
    report_parsers={"mode:": _parse_coverage_profile},
)
