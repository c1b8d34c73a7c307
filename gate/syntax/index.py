"""The syntax of a change's files. Each file is parsed at most once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from gate.model.change import Change, FileChange, FileVersion
from gate.model.outline import NO_PARSER, Outline
from gate.model.policy import Policy
from gate.model.tree import SYMLINK, FileTree
from gate.plugins.registry import Registry
from gate.support.code_text import compile_regex
from gate.support.parallel import LazyMap
from gate.syntax.detector import SyntaxDetector
from gate.syntax.file_analysis import FileAnalysis, FileAnalyzer, FileInput
from gate.syntax.generated_files import GeneratedFiles
from gate.syntax.moved_lines import LineChanges, NumberedLines, find_line_changes
from gate.syntax.outline_parser import read_outline


class SyntaxIndex:
    def __init__(
        self,
        change: Change,
        policy: Policy,
        registry: Registry,
        detectors: Sequence[SyntaxDetector[Any]] = (),
    ) -> None:
        self.roles = registry.roles
        self.get_language = registry.get_language
        self.parse_file = registry.parse_file
        self.registry = registry
        self._change = change
        self._analyze_file = FileAnalyzer(registry, detectors, policy.custom_rules).analyze_file
        self._outline_cache: dict[tuple[str, int], Outline | None] = {}

    @contextmanager
    def parse_in_background(self) -> Iterator[None]:
        """Parse the changed files in worker processes while the block runs."""
        with self._analyses.run_workers(sum(len(file.data) for file in self._inputs)):
            yield
            _ = self._head_analyses  # collects the results before the workers are terminated

    @cached_property
    def parsed_paths(self) -> tuple[str, ...]:
        return tuple(analysis.path for analysis in self._head_analyses if analysis.outline)

    @cached_property
    def unparsed(self) -> dict[str, str]:
        """The changed source files that were not parsed completely, each with the reason."""
        reasons = {file.path: file.parse_error for file in self._head_analyses if file.parse_error}
        for file in self._change.files:
            if file.new and file.new.is_regular and self.roles.is_source(file.path):
                if self.is_generated(file):
                    reasons[file.path] = "vendored or generated"
                elif not self.get_language(file.path):
                    reasons[file.path] = NO_PARSER
        return reasons

    @cached_property
    def unanalyzed(self) -> dict[str, str]:
        """The files in a supported language with edits that no detector analyzed, with reasons."""
        reasons = {
            file.path: file.parse_error
            for file in self._head_analyses
            if file.parse_error and not file.is_complete and any(self._line_changes[file.path])
        }
        for path, file in self._authored_files.items():
            if (
                file.new
                and file.new.entry.mode == SYMLINK
                and (language := self.get_language(path))
            ):
                is_retargeted = not file.old or file.old.entry != file.new.entry
                if is_retargeted and self.get_language(file.new.read_text()) is not language:
                    reasons[path] = "a symbolic link to a file of another type"
        return reasons

    @cached_property
    def partially_scanned_paths(self) -> tuple[str, ...]:
        """The unparsed files that also have too many fragments to be parsed line by line."""
        return tuple(file.path for file in self._head_analyses if file.exceeds_fragment_limit)

    def get_outline(self, tree: FileTree, path: str) -> Outline | None:
        """Return the outline of any file, or None if it is missing, too large or not parsable."""
        if not self.get_language(path):
            return None
        change = self._change
        if path in change.by_path and tree.oid in (change.base.oid, change.head.oid):
            is_base = tree.oid != change.head.oid
            if analysis := self._get_analysis(path, is_base=is_base):
                return analysis.outline
        data = tree.read(path)
        if data is None:
            return None
        key = (path, hash(data))
        if key not in self._outline_cache:
            self._outline_cache[key] = read_outline(self.registry, tree, path)
        return self._outline_cache[key]

    def get_base_test_outline(self, file: FileChange) -> Outline | None:
        """Return the outline of the base version of `file`, if it may contain tests."""
        analysis = self._get_analysis(file.paths[-1], is_base=True)
        return analysis.outline if analysis else None

    def get_results[T](self, detector: SyntaxDetector[T]) -> list[T]:
        """Return the records of `detector` for all changed files."""
        key = detector.detect
        return [record for file in self._head_analyses for record in file.results.get(key, ())]

    def is_generated(self, file: FileChange) -> bool:
        """Return whether `file` is vendored or generated, according to the base branch."""
        return file.path not in self._authored_files

    def get_new_lines(self, file: FileChange) -> NumberedLines:
        """Return the added lines that were neither moved nor only reformatted."""
        return {} if self.is_generated(file) else self._line_changes[file.path].new_lines

    def get_deleted_lines(self, file: FileChange) -> tuple[str, ...]:
        """Return the removed lines that were not added again to the same file."""
        return () if self.is_generated(file) else self._line_changes[file.path].deleted_lines

    @cached_property
    def _authored_files(self) -> dict[str, FileChange]:
        generated = GeneratedFiles(self._change, self.registry)
        return {file.path: file for file in self._change.files if file not in generated}

    @cached_property
    def _line_changes(self) -> dict[str, LineChanges]:
        return find_line_changes(self._authored_files.values(), self.roles)

    @cached_property
    def _inputs(self) -> list[FileInput]:
        return list(self._iter_inputs())

    @cached_property
    def _input_indexes(self) -> dict[tuple[str, bool], int]:
        return {(file.path, file.is_base): index for index, file in enumerate(self._inputs)}

    @cached_property
    def _analyses(self) -> LazyMap[FileInput, FileAnalysis]:
        return LazyMap(self._analyze_file, self._inputs)

    @cached_property
    def _head_analyses(self) -> list[FileAnalysis]:
        return [analysis for analysis in self._analyses.collect_results() if not analysis.is_base]

    def _get_analysis(self, path: str, *, is_base: bool) -> FileAnalysis | None:
        """Unlike `_head_analyses`, this does not wait until every file is parsed."""
        index = self._input_indexes.get((path, is_base))
        return None if index is None else self._analyses.get_result(index)

    def _iter_inputs(self) -> Iterator[FileInput]:
        for path, file in self._authored_files.items():
            if (new := file.new) and new.is_regular and self.get_language(path):
                spans = [hunk.added for hunk in file.hunks]
                yield FileInput(path, new.read_bytes(), spans, self._line_changes[path])
            if (old := file.old) and old.is_regular and self._may_contain_tests(old):
                yield FileInput(old.path, old.read_bytes(), [hunk.removed for hunk in file.hunks])

    def _may_contain_tests(self, version: FileVersion) -> bool:
        if not (language := self.get_language(version.path)):
            return False
        if self.roles.is_test(version.path):
            return True
        if not compile_regex(language.test_syntax.collected_path).search(version.path):
            return False
        return any(word in version.read_bytes() for word in (b"test", b"Test"))
