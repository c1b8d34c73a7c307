"""Reads the runtime versions that a project's files ask for."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from gate.plugins.github_workflows import list_action_inputs
from gate.plugins.project import Project
from gate.support.versions import parse_version

type Version = tuple[int, ...]

_VERSION = r"\d{1,6}(?:\.\d{1,6})*"
_COMPARATOR = rf"(>=|<=|===?|!=|~=|~>|[<>^~=]?)\s*v?({_VERSION})"
_MAX_RANGE_LENGTH = 200
"""Matching a range takes quadratic time."""
_NEWEST_PATCH = (999_999,) * 3


class VersionSources(Struct, frozen=True):
    """Where a project can name the version of one runtime."""

    tool_names: tuple[str, ...]
    """Its names in `.tool-versions` and `mise.toml`."""
    version_files: tuple[str, ...]
    action: str
    """The GitHub action that installs it."""
    action_input: str
    series_length: int
    """How many components identify a release series: 2 for Python 3.15, 1 for Node 26."""

    def find_pinned_series(self, project: Project) -> Version | None:
        """Return the series in the nearest version file."""
        names = "|".join(self.tool_names)
        tool_entry = rf"""(?m)^(?:{names})(?: *= *\[?["']| +)(.*)"""
        for ancestor in project.list_ancestors():
            texts = [
                *map(ancestor.read_text, self.version_files),
                *re.findall(
                    tool_entry, ancestor.read_text(".tool-versions", "mise.toml", ".mise.toml")
                ),
            ]
            if series := next(self._parse_series(texts), None):
                return series
        return None

    def find_tested_series(self, project: Project) -> Version | None:
        """Return the newest series that the project's workflows install."""
        values = list_action_inputs(project, self.action, self.action_input)
        return max(self._parse_series(values), default=None)

    def find_series(self, project: Project) -> Version | None:
        return self.find_pinned_series(project) or self.find_tested_series(project)

    def select_series(self, project: Project, version_range: str, latest: Version) -> Version:
        """Return the pinned series, else the tested one or `latest`, within `version_range`."""
        *prefix, last = latest
        numbers = (*range(last, 0, -1), *range(last + 1, last + 10))
        candidates = [self.find_tested_series(project), *((*prefix, n) for n in numbers)]
        allowed = (series for series in candidates if series and is_allowed(version_range, series))
        return self.find_pinned_series(project) or next(allowed, latest)

    def format_package(self, name: str, project: Project) -> str:
        """Return the conda package `name`, with the version that `project` pins or tests."""
        series = self.find_series(project)
        return f"{name}={format_version(series)}" if series else name

    def _parse_series(self, texts: Iterable[str]) -> Iterator[Version]:
        for text in texts:
            # A vendor may precede the version, as in `temurin-21`. PyPy is another runtime.
            match = re.search(rf"(?m)^(?!pypy)(?:[a-z]+-|v)?({_VERSION})", text.strip())
            if match and len(version := parse_version(match[1])) >= self.series_length:
                yield version[: self.series_length]


def format_version(version: Version) -> str:
    return ".".join(map(str, version))


def is_allowed(version_range: str, series: Version) -> bool:
    """Return whether a PEP 440, Poetry or npm range allows the newest release of `series`."""
    version_range = re.sub(rf"({_VERSION})\S* +- +", r">=\1 <=", version_range[:_MAX_RANGE_LENGTH])
    return any(
        all(
            _compare_version(series, operator, parse_version(version))
            for operator, version in re.findall(_COMPARATOR, alternative)
        )
        for alternative in version_range.split("||")
    )


def _compare_version(series: Version, operator: str, version: Version) -> bool:
    newest = series + _NEWEST_PATCH

    def has_prefix(prefix: Sequence[int]) -> bool:
        return all(a == b for a, b in zip(series, prefix, strict=False))

    match operator:
        case ">=":
            return newest >= version
        case ">":
            return newest[: len(version)] > version
        case "<":
            return newest < version
        case "<=":
            return series[: len(version)] <= version
        case "!=":
            return len(version) > len(series) or not has_prefix(version)
        case "^":
            return newest >= version and has_prefix(version[:1])
        case "~":
            return newest >= version and has_prefix(version[:2])
        case "~=" | "~>":
            return newest >= version and has_prefix(version[:-1])
    return has_prefix(version)
