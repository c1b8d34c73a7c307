"""Finds the new files that a coverage report omits because no test imported them.

This applies to the ecosystems that declare an `ImportCoverage`. The tools of the others list every
file that they compile, so a file that is missing from their reports was excluded on purpose.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import PurePosixPath

from gate.analysis.context import AnalysisContext
from gate.analysis.settings.settings_files import parse_settings
from gate.model.change import FileChange
from gate.model.tree import walk_up
from gate.plugins.coverage import ImportCoverage
from gate.support.code_text import compile_regex, extract_words
from gate.support.errors import GateError

_OPTION_VALUE = r"""--(?:{})[= ][\\"']*([^\s"']+)"""
_ANY_PATH = "*"
_WILDCARD = r"\.?\*+|[?$^]|<rootDir>|\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]"


def find_unimported_files(
    context: AnalysisContext, scope: CoverageScope
) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Yield the path and function lines of each added file that no test imported."""
    if not (measured_paths := scope.measured_paths):
        return
    files = [
        file
        for file in context.change.files
        if file.status == "added" and file.path not in measured_paths
        if scope.find_tool(file.path) and not context.index.is_generated(file)
    ]
    imported_paths = _find_imported_paths(context, measured_paths, files) if files else set()
    for file in files:
        is_unimported = file.path not in imported_paths and scope.includes(file.path)
        if is_unimported and (lines := _list_function_lines(context, file)):
            yield file.path, lines


def _list_tools(context: AnalysisContext) -> list[ImportCoverage]:
    ecosystems = context.registry.ecosystems
    return [ecosystem.import_coverage for ecosystem in ecosystems if ecosystem.import_coverage]


class CoverageScope:
    """Determines which files the reports would include if a test imported them."""

    def __init__(self, context: AnalysisContext, measured_paths: set[str]) -> None:
        self._context = context
        self.measured_paths = measured_paths
        """The files that the coverage reports list."""
        self._tools = _list_tools(context)
        self._script_names = tuple(name for tool in self._tools for name in tool.script_names)
        self._get_omit_patterns = cache(self._read_omit_patterns)

    def find_tool(self, path: str) -> ImportCoverage | None:
        roles = self._context.roles
        tool = next((t for t in self._tools if compile_regex(t.source_path).search(path)), None)
        excluded_roles = (roles.is_test, roles.is_test_settings, roles.is_manifest)
        return None if not tool or any(has_role(path) for has_role in excluded_roles) else tool

    def includes(self, path: str) -> bool:
        directories = list(walk_up(posixpath.dirname(path)))
        # A new directory is treated like its parent, unless that is the root.
        keys = ((directory, self.find_tool(path)) for directory in directories[:-1] or directories)
        net_count = next((self._net_counts[key] for key in keys if key in self._net_counts), -1)
        patterns = (p for directory in directories for p in self._get_omit_patterns(directory))
        return net_count >= 0 and not any(_may_match(path, pattern) for pattern in patterns)

    def is_omitted(self, path: str) -> bool:
        """Return whether the project's coverage settings exclude `path` by name."""
        directories = walk_up(posixpath.dirname(path))
        patterns = (p for directory in directories for p in self._get_omit_patterns(directory))
        return any(pattern != _ANY_PATH and _may_match(path, pattern) for pattern in patterns)

    @cached_property
    def _net_counts(self) -> Counter[tuple[str, ImportCoverage | None]]:
        """The number of measured minus unmeasured files of the base, by directory and tool."""
        net_counts: Counter[tuple[str, ImportCoverage | None]] = Counter()
        for path in self._context.change.base.paths:
            if tool := self.find_tool(path):
                is_measured = path in self.measured_paths
                net_counts[posixpath.dirname(path), tool] += 1 if is_measured else -1
        return net_counts

    def _read_omit_patterns(self, directory: str) -> list[str]:
        """Return the patterns that the test commands and the settings in `directory` exclude."""
        head, patterns = self._context.change.head, list[str]()
        settings_files = self._context.registry.settings.settings_files
        scripts = [c.command.run or "" for c in self._context.runs.filter_by_stage("test")]
        for name in head.directories.get(directory, ()):
            path = posixpath.join(directory, name)
            if name in self._script_names:
                scripts.append(head.read_text(path))
            if name in self._script_names or settings_files.get(name):
                patterns += self._parse_omit_settings(path, path)
        text = "\n".join(scripts)
        for tool in self._tools:
            for name in compile_regex(_OPTION_VALUE.format(tool.settings_option)).findall(text):
                path = posixpath.normpath(f"{directory or '.'}/{name}")
                default_name = tool.settings_name + (".toml" if name.endswith(".toml") else "")
                patterns += self._parse_omit_settings(path, default_name)
            for value in compile_regex(_OPTION_VALUE.format(tool.omit_option)).findall(text):
                patterns += filter(None, value.split(","))
        return patterns

    def _parse_omit_settings(self, path: str, default_name: str) -> Iterator[str]:
        """Parse the file at `path` in the format of a file called `default_name`."""
        data = self._context.change.head.read(path)
        catalog = self._context.registry.settings
        with suppress(GateError):
            for key, values in parse_settings(catalog, data, default_name).items() if data else ():
                for tool in self._tools:
                    if compile_regex(tool.omit_setting).fullmatch(key):
                        yield from values
                    elif compile_regex(tool.include_setting).fullmatch(key):
                        yield _ANY_PATH


def _may_match(path: str, pattern: str) -> bool:
    """`pattern` may be a glob or a regex, so only its literal parts must occur in `path`."""
    literals = compile_regex(_WILDCARD).split(pattern.replace("\\", "").removeprefix("./"))
    return all(literal in f"/{path}" for literal in literals)


def _find_imported_paths(
    context: AnalysisContext, measured_paths: set[str], files: Iterable[FileChange]
) -> set[str]:
    """Return the parsed tests and measured files, and the `files` that they transitively import.

    An imported file that no report lists was excluded by a setting, so it is not untested.
    """
    package_stems = {tool.package_stem for tool in _list_tools(context)}
    paths_by_module = defaultdict(list)
    for file in files:
        path = PurePosixPath(file.path)
        module = path.parent.name if path.stem in package_stems else path.stem
        paths_by_module[module].append(file.path)
    index = context.index
    queue = [p for p in index.parsed_paths if p in measured_paths or context.roles.is_test(p)]
    for importer in queue:
        outline = index.get_outline(context.change.head, importer)
        for entry in outline.imports if outline else ():
            if entry.type_only or _is_missed_line(context, importer, entry.line):
                continue
            base_name = entry.module.rpartition("/")[2]
            stem = posixpath.splitext(base_name)[0]
            for name in {base_name, stem, *extract_words(base_name), *entry.names}:
                queue += paths_by_module.pop(name, ())
    return set(queue)


def _is_missed_line(context: AnalysisContext, path: str, line: int) -> bool:
    reports = (comparison.head.coverage or {} for comparison in context.runs.comparisons)
    return {report.get(path, {}).get(line) for report in reports} - {None} == {False}


def _list_function_lines(context: AnalysisContext, file: FileChange) -> tuple[int, ...]:
    outline = context.index.get_outline(context.change.head, file.path)
    if not outline:
        return ()
    tools, added_lines = _list_tools(context), file.get_added_lines()
    file_exclusion = compile_regex("|".join(tool.file_exclusion for tool in tools))
    exclusion = compile_regex("|".join(tool.exclusion for tool in tools))
    functions = (d for d in outline.definitions if d.is_function and not (d.is_stub or d.is_noop))
    lines = {line for function in functions for line in function.lines}
    for number, text in added_lines.items():
        if file_exclusion.search(text):
            return ()
        if exclusion.search(text):
            # The comment covers the innermost definition that contains or follows it.
            spans = [d.lines for d in outline.definitions if {number, number + 1} & set(d.lines)]
            lines.difference_update(*spans[-1:])
    is_statement = compile_regex(r"\s*\w").match
    return tuple(sorted(line for line in lines if is_statement(added_lines.get(line, ""))))
