"""Finds the documents, scripts and settings that still name a deleted or renamed file."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse, islice
from posixpath import basename, dirname, join, normpath

from gate.analysis.context import AnalysisContext
from gate.analysis.declarations.comments import read_without_comments
from gate.analysis.references.mentions import is_new_line, select_maintained_paths
from gate.model.facts.references import BrokenReference, CandidateLimit, Location
from gate.model.roles import is_doc, is_sample
from gate.support.code_text import compile_regex

_LIMIT = CandidateLimit("broken-reference", 3000, "mentions of removed files")
_MAX_MATCHES_PER_FILE = 100
_MAX_PATH_LENGTH = 300
_REVERSED_DIRECTORY = r"[\w@$./{}~:+*<>-]*"
_PATH_END = r"(?![\w/@-]|\.\w|:\d+:)"
"""`path:line:` is a sample of a tool's output."""
_ROOT_PREFIX = (
    r"\$\{?(?i:\w*(?:root|workspace|repo)\w*|pwd)\}?/|<rootDir>/"
    r"|https://(?:raw\.)?github\w*\.com/[^/]+/[^/]+/(?:blob/|raw/|refs/heads/)?(?:main|master|HEAD)/"
)
"""What can precede a path that is relative to the repository's root."""


class RemovedFileFinder:
    def __init__(self, context: AnalysisContext) -> None:
        self._context = context
        self._head = context.change.head
        self._removed_paths = [
            file.old.path
            for file in context.change.files
            if file.old and file.status != "modified" and not is_sample(file.old.path)
        ]
        context.references.search.request(map(basename, self._removed_paths))

    def find_references(self) -> Iterator[BrokenReference]:
        """Report the first mention of each removed path in each file."""
        candidates = self._context.references.take_candidates(self._iter_candidates(), _LIMIT)
        for removed_path, path in candidates:
            if reference := self._find_reference(removed_path, path):
                yield reference

    def _iter_candidates(self) -> Iterator[tuple[str, str]]:
        """Yield each removed path with each file that contains its last component."""
        context = self._context
        for removed_path in self._removed_paths:
            if removed_path in self._head.paths or removed_path in self._head.directories:
                continue
            paths = context.references.search.list_head_paths(basename(removed_path))
            if not any(self._adds_literal(path, removed_path) for path in paths):
                # A test's paths usually refer to the files that it creates.
                non_tests = filterfalse(context.roles.is_test, paths)
                yield from ((removed_path, p) for p in select_maintained_paths(context, non_tests))

    def _adds_literal(self, path: str, removed_path: str) -> bool:
        """A path that new code quotes has another meaning, such as a name in an archive."""
        file = self._context.change.by_path.get(path)
        lines = (
            self._context.index.get_new_lines(file).values() if file and not is_doc(path) else ()
        )
        return any(f"{quote}{removed_path}{quote}" in line for line in lines for quote in "'\"")

    def _find_reference(self, removed_path: str, path: str) -> BrokenReference | None:
        context, text = self._context, self._head.read_text(path)
        matches = (
            () if "\0" in text else re.finditer(re.escape(basename(removed_path)) + _PATH_END, text)
        )
        for match in islice(matches, _MAX_MATCHES_PER_FILE):
            preceding_text = text[max(0, match.start() - _MAX_PATH_LENGTH) : match.start()]
            directory = compile_regex(_REVERSED_DIRECTORY).findall(preceding_text[::-1])[0][::-1]
            mention = directory + match[0]
            is_link = preceding_text.removesuffix(directory).endswith("](")
            if not self._refers_to(removed_path, path, mention, is_link=is_link):
                continue
            line = text.count("\n", 0, match.start()) + 1
            if not self._is_exempt(removed_path, path, line):
                return BrokenReference(
                    removed_path,
                    Location(path, line, text.split("\n", line)[line - 1]),
                    is_in_code="/" in mention and self._is_in_code(mention, path, line),
                    new_path=context.change.renames.get(removed_path, ""),
                )
        return None

    def _is_in_code(self, mention: str, path: str, line: int) -> bool:
        if not self._context.roles.is_source(path):
            return False
        return mention in read_without_comments(self._context, path).split("\n")[line - 1]

    def _refers_to(self, removed_path: str, path: str, mention: str, *, is_link: bool) -> bool:
        roles = self._context.roles
        if root_prefix := compile_regex(_ROOT_PREFIX).match(mention):
            is_specific = "/" in removed_path or roles.is_source(removed_path)
            return is_specific and mention[root_prefix.end() :] == removed_path
        mention = mention.removeprefix("@")
        targets = {normpath(join(dirname(path), mention))}
        # A program's working directory, unlike a script's, is rarely the repository's root.
        if not (mention.startswith("./") and self._context.index.get_language(path)):
            targets.add(normpath(mention.lstrip("/")))
        if removed_path not in targets or any(target in self._head.paths for target in targets):
            return False
        if is_link or mention.startswith(("./", "../")):
            return True
        if "/" not in mention:
            # In prose or code, a bare name such as `config.json` may belong to any project.
            is_settings_file = not (is_doc(path) or roles.is_source(path))
            if "." not in mention or not (is_settings_file or roles.is_source(mention)):
                return False
        directories = self._directories_by_name.get(basename(mention), ())
        return not any(
            f"/{join(d, basename(mention))}".endswith(f"/{mention}") for d in directories
        )

    def _is_exempt(self, removed_path: str, path: str, line: int) -> bool:
        """Exempt new lines, which name the path on purpose, inline tests and imports."""
        context = self._context
        outline = context.index.get_outline(self._head, path)
        spans = [*outline.test_regions, *(i.lines for i in outline.imports)] if outline else []
        return (
            is_new_line(context, path, line)
            or any(line in span for span in spans)
            or context.head_imports.indexes[0].may_exist_untracked(removed_path)
        )

    @cached_property
    def _directories_by_name(self) -> dict[str, list[str]]:
        """The head's directories that contain a file with the name of a removed one."""
        removed_names = set(map(basename, self._removed_paths))
        directories: dict[str, list[str]] = {}
        for directory, names in self._head.directories.items():
            for name in removed_names.intersection(names):
                directories.setdefault(name, []).append(directory)
        return directories
