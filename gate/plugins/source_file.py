"""Parses a file in a known language. `Registry.parse_file` also looks up the language."""

from contextlib import suppress
from functools import cache, lru_cache

from ast_grep_py import SgNode, SgRoot

from gate.plugins.language import Language
from gate.plugins.nodes import Kinds, find_by_kinds
from gate.plugins.syntax_tree import SyntaxTree
from gate.support.code_text import compile_regex

MAX_CHARACTERS = 1024 * 1024

_MAX_CACHED_CHARACTERS = 50_000
_CACHED_TREE_COUNT = 16
"""A tree is about 30 times as large as its text, so only the last few small ones are retained."""
_MAX_CONTINUATIONS = 100
_CONTINUATION_RUN = rf"\\\n(?:[ \t]*+\\\n){{{_MAX_CONTINUATIONS}}}"
"""Python's parser takes quadratic time for lines that have only a backslash."""


class SourceFile(SyntaxTree):
    """A syntax tree with its file's language and role."""

    def __init__(
        self,
        path: str,
        text: str,
        code: str,
        root: SgNode,
        language: Language,
        *,
        is_test_file: bool,
    ) -> None:
        super().__init__(path, text, code, root, language.grammar)
        self.language = language
        self.is_test_file = is_test_file

    def find_known_kinds(self, node: SgNode, kinds: Kinds) -> list[SgNode]:
        """Return the named nodes of `kinds` at or below `node`. The grammar may lack some kinds."""
        matches = find_by_kinds(node, _filter_known_kinds(self.language, kinds))
        return [match for match in matches if match.is_named()]


def find_exceeded_limit(text: str, language: Language) -> str | None:
    """Return the reason why parsing `text` would take too long or crash, if any."""
    if len(text) > MAX_CHARACTERS:
        return f"larger than {MAX_CHARACTERS // 2**20} MiB"
    if compile_regex(_CONTINUATION_RUN).search(text):
        return f"over {_MAX_CONTINUATIONS} consecutive line continuations"
    return language.find_parser_limit(text) if language.find_parser_limit else None


def parse_source(
    path: str, text: str, language: Language, *, is_test_file: bool
) -> SourceFile | None:
    """Parse and index `text`. Return None if it exceeds a limit."""
    if find_exceeded_limit(text, language):
        return None
    parse = _parse_cached if len(text) <= _MAX_CACHED_CHARACTERS else _parse
    return parse(path, text, language, is_test_file=is_test_file)


def _parse(path: str, text: str, language: Language, *, is_test_file: bool) -> SourceFile:
    code, parser = language.extract_code(text)
    root = SgRoot(code, parser or language.parsers[path[path.rfind(".") :]]).root()
    return SourceFile(path, text, code, root, language, is_test_file=is_test_file)


_parse_cached = lru_cache(_CACHED_TREE_COUNT)(_parse)
"""Probes, rules, test bodies and mutants each need the trees of the same changed files."""


def parse_snippet(code: str, language: Language) -> SgNode:
    """Parse `code` with the first parser of `language`, without indexing it."""
    return SgRoot(code, next(iter(language.parsers.values()))).root()


@cache
def _filter_known_kinds(language: Language, kinds: Kinds) -> Kinds:
    root = parse_snippet("", language)
    known_kinds = []
    for kind in kinds:
        with suppress(RuntimeError):  # the grammar lacks `kind`
            root.matches(kind=kind)
            known_kinds.append(kind)
    return tuple(known_kinds)
