"""Classifies a file by its path.

Roles that depend on the stack are methods of `FileRoles`; the others are functions.
"""

import re
from collections.abc import Callable, Iterable
from copy import copy
from functools import cache, lru_cache, partial
from itertools import chain

from msgspec import Struct

type PathPredicate = Callable[[str], bool]

_CACHE_SIZE = 32_768
"""Most analyzers classify the same changed files in turn, so a smaller cache would never hit."""


def compile_path_predicate(*patterns: str) -> PathPredicate:
    """Match the paths whose last components match any of the regexes in `patterns`."""
    return lru_cache(_CACHE_SIZE)(partial(matches_path, "|".join(patterns)))


def matches_path(pattern: str, path: str) -> bool:
    """Return whether the regex `pattern` matches the last components of `path`."""
    return _compile_path_regex(pattern).match(path) is not None


@cache
def _compile_path_regex(pattern: str) -> re.Pattern[str]:
    # Unlike a search, this tries `pattern` only at the start of each component.
    return re.compile(f"(?:.*/)?(?:{pattern})$", re.DOTALL)


class FilePatterns(Struct, frozen=True, kw_only=True):
    """One ecosystem's file names. Each pattern is a regex for the last components of a path."""

    source_extensions: tuple[str, ...] = ()
    """Without the dot. They include the languages that have no parser."""
    test_modules: tuple[str, ...] = ()
    test_support: tuple[str, ...] = ()
    """Helpers, fixtures and snapshots."""
    inline_tests: tuple[str, ...] = ()
    """Files that can contain tests, whatever their names and directories."""
    production: tuple[str, ...] = ()
    """Files that are never tests, whatever they and their directories are called."""
    test_settings: tuple[str, ...] = ()
    manifests: tuple[str, ...] = ()
    lock_files: tuple[str, ...] = ()
    installed: tuple[str, ...] = ()
    """Files that a package manager or an interpreter writes, which are never authored."""
    build_output: tuple[str, ...] = ()
    """Files that a build writes, which can outlive their sources."""
    generated: tuple[str, ...] = ()
    """Files whose name shows that a tool generates them."""
    bundled: tuple[str, ...] = ()
    """Committed build output, and the directories that contain it, with a trailing slash."""


class FileRoles:
    """The roles that the `FilePatterns` of all ecosystems define together."""

    def __init__(self, ecosystems: Iterable[FilePatterns]) -> None:
        ecosystems = tuple(ecosystems)

        def combine(select: Callable[[FilePatterns], Iterable[str]]) -> PathPredicate:
            return compile_path_predicate(*(p for patterns in ecosystems for p in select(patterns)))

        extensions = "|".join(chain.from_iterable(p.source_extensions for p in ecosystems))
        self.is_source = compile_path_predicate(rf"[^/]*\.(?:{extensions})")
        """Written in a programming language, tests included."""
        self.may_have_inline_tests = combine(lambda patterns: patterns.inline_tests)
        self.is_test_settings = combine(lambda patterns: patterns.test_settings)
        """Can decide which tests run, and how."""
        self.is_manifest = combine(lambda patterns: patterns.manifests)
        self.is_lock_file = combine(lambda patterns: patterns.lock_files)
        self.is_installed = combine(lambda patterns: patterns.installed)
        self.has_generated_name = combine(lambda patterns: patterns.generated)
        self.is_bundled = combine(lambda patterns: patterns.bundled)
        self._is_build_output = combine(lambda patterns: patterns.build_output)
        self._is_test_support = combine(lambda patterns: patterns.test_support)
        self._has_test_name = combine(lambda patterns: patterns.test_modules)
        self._has_production_path = combine(lambda patterns: patterns.production)
        self._production_paths = frozenset[str]()

    def with_production_paths(self, paths: frozenset[str]) -> FileRoles:
        """Return a copy in which none of `paths` is a test."""
        roles = copy(self)
        roles._production_paths = paths
        return roles

    def is_test_module(self, path: str) -> bool:
        """Return whether `path` is named as its test runner expects."""
        return self._has_test_name(path) and not self._is_known_production(path)

    def is_test(self, path: str) -> bool:
        """Return whether `path` is a test module, or a helper, fixture or data file of tests."""
        has_test_path = self._has_test_name(path) or self._is_test_support(path)
        return has_test_path and not self._is_known_production(path)

    def may_contain_tests(self, path: str) -> bool:
        return self.is_test(path) or self.may_have_inline_tests(path)

    def is_application_code(self, path: str) -> bool:
        """Return whether `path` is not a test, a vendored file or build output."""
        return not (self.is_test(path) or is_vendored(path) or self._is_build_output(path))

    def is_production_code(self, path: str) -> bool:
        """Return whether `path` is application source code, unlike examples and build scripts."""
        other_roles = (is_doc, is_example, is_sample, _is_tooling, self.is_test_settings)
        is_application_source = self.is_source(path) and self.is_application_code(path)
        return is_application_source and not any(has_role(path) for has_role in other_roles)

    def is_code(self, path: str) -> bool:
        """Return whether `path` can affect behavior, unlike prose, images and editor settings."""
        return self.is_source(path) or not (is_doc(path) or is_changelog(path) or _is_inert(path))

    def _is_known_production(self, path: str) -> bool:
        return path in self._production_paths or self._has_production_path(path)


is_changelog = compile_path_predicate(
    r"(?i:(?:change(?:s|log)|history|news|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?)",
    r"(?:\.changeset|changelog\.d|newsfragments)/.*",
)

is_doc = compile_path_predicate(
    r"[^/]*\.(?i:md|mdx|markdown|rst|adoc)",
    r"(?:docs?|documentation)/.*",
    r"(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CODEOWNERS|CONTRIBUTORS)(?:[-.][\w.-]*)?",
)

is_agent_instructions = compile_path_predicate(
    r"(?:AGENTS?|CLAUDE|GEMINI|copilot-instructions)\.md",
    r"\.(?:cursor|windsurf|cline|roo)rules(?:/.*)?",
    r"\.(?:agents|claude|cursor|windsurf|kiro)/(?:agents|commands|rules|skills|steering)/.*",
)

is_vendored = compile_path_predicate(
    r"(?:_?vendor|vendored|third[-_]party|node_modules|site-packages)/.*"
)

is_workflow = compile_path_predicate(r"\.github/workflows/[^/]*\.ya?ml")

is_asset = compile_path_predicate(
    r"[^/]*\.(?i:avif|bmp|heic|tiff?|psd|ai|eps|sketch|xcf|eot|[ot]tf|ttc|woff2?|aac|flac|m4[av]"
    r"|mp[34]|og[agv]|wav|avi|mkv|mov|webm|docx?|pptx?|xlsx?|od[pst]|7z|bz2|t?gz|jar|tar|whl|xz|zip"
    r"|db|sqlite3?|parquet|mo|class|dll|dylib|exe|pyc|so|wasm)"
)
"""In a binary format, even if it contains text."""

_is_inert = compile_path_predicate(
    r"[^/]*\.(?i:png|jpe?g|gif|svg|ico|webp|pdf)",
    r"\.(?:gitignore|editorconfig|mailmap)",
    r"\.(?:github|vscode|idea)/.*",
    r"\.gate(?:\.ya?ml|/.*)",
)


_is_fixture_or_template = compile_path_predicate(
    r"(?:_*fixtures?_*|testdata|templates?|tests?/(?:ui|data|fail)|[^/]*\{\{[^/]*)/.*"
)

is_migration = compile_path_predicate(
    r"(?:migrations?|migrate|alembic|db/changelog)/.*|[^/]*\.(?:sql|prisma)"
)
is_example = compile_path_predicate(r"(?:examples?|demos?|playground)/.*")
_is_tooling = compile_path_predicate(r"(?:bench(?:es|marks?)?|scripts?|tools|\.[\w-]+)/.*")


def is_sample(path: str) -> bool:
    """Return whether `path` is vendored, or is input to a test or generator, and so never built."""
    return is_vendored(path) or _is_fixture_or_template(path)
