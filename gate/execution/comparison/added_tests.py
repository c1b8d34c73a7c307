"""Detects an edit that only appends tests to a file, which cannot hide an old test's failure."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from gate.model.change import FileChange
from gate.model.outline import Import, Outline
from gate.support.code_text import compile_regex, extract_words, strip_strings

_FILE_WIDE_EFFECT = (
    r"(?i)mock|patch|spy|stub|setattr|autouse|\bglobal|\.only\b|\bf(?:it|describe)\("
)
"""These can reach the old tests of a file even if the runner isolates files from each other."""
_SUITE_START = r'(?:describe|suite|context)\("", *(?:\(\) *=>|function *\(\)) *\{'
_SUITE_DELIMITER = rf"\s*(?:{_SUITE_START}|\}}\);?)?\s*"
_IMPORT_KEYWORDS = frozenset(("import", "from", "as", "type", "const", "require", "use"))


def only_adds_tests(file: FileChange, old: Outline, new: Outline) -> bool:
    """Return whether `file` gains only tests, the new definitions that they use, and imports."""
    if not (file.old and file.status == "modified") or old.error_line or new.error_line:
        return False
    added_lines = file.get_added_lines()
    if compile_regex(_FILE_WIDE_EFFECT).search("\n".join(added_lines.values())):
        return False
    old_words = extract_words(file.old.read_text())
    new_lines = {line for block in _find_new_blocks(old, new, old_words) for line in block}
    other_lines = {line: text for line, text in added_lines.items() if line not in new_lines}
    old_imports, imports = _list_shared_imports(old), _list_shared_imports(new)
    return (
        _collect_tests(old) <= _collect_tests(new)
        and _are_imports(file.get_removed_lines(), old_imports)
        and _are_imports(other_lines, imports)
        and _collect_bindings(old_imports) <= _collect_bindings(imports)
        and _find_new_names(file, other_lines, old_imports, imports).isdisjoint({"*", *old_words})
    )


def _find_new_blocks(old: Outline, new: Outline, old_words: set[str]) -> Iterator[range]:
    """Yield the lines of each appended test, and of each definition that contains or serves one."""
    old_ids = {(test.scope, test.name) for test in old.tests}
    # A test that precedes an old one could change the state that the old one reads.
    tests = list(
        takewhile(
            lambda test: (test.scope, test.name) not in old_ids,
            sorted(new.tests, key=lambda test: -test.lines.start),
        )
    )
    yield from (test.lines for test in tests)
    # A definition that no test names may be a hook that the runner calls, such as `setUp`.
    used_names = extract_words("\n".join(text for t in tests for text in (t.text, *t.scope)))
    new_names = used_names - old_words
    for definition in new.definitions:
        # The value of a variable is computed before any test runs.
        if not definition.scope and definition.kind != "variable" and definition.name in new_names:
            yield definition.lines


def _list_shared_imports(outline: Outline) -> list[Import]:
    """List the static imports outside the tests."""
    test_lines = {line for test in outline.tests for line in test.lines}
    return [entry for entry in outline.imports if not (entry.dynamic or entry.line in test_lines)]


def _are_imports(lines: Mapping[int, str], imports: Sequence[Import]) -> bool:
    """Return whether `lines` are imports, blank lines, or the start or end of a group of tests."""
    is_delimiter = compile_regex(_SUITE_DELIMITER).fullmatch
    return all(
        any(line in entry.lines for entry in imports) or is_delimiter(strip_strings(text))
        for line, text in lines.items()
    )


def _find_new_names(
    file: FileChange, added_lines: Mapping[int, str], old: Sequence[Import], new: Sequence[Import]
) -> set[str]:
    """Return the names that the edited imports bind, including aliases, which `Import` omits."""
    texts = (text for line, text in added_lines.items() if any(line in e.lines for e in new))
    unbound = [*file.get_removed_lines().values(), *(entry.module for entry in new)]
    words = extract_words("\n".join(texts)) - extract_words("\n".join(unbound)) - _IMPORT_KEYWORDS
    return words.union(name for _, name in _collect_bindings(new) - _collect_bindings(old))


def _collect_tests(outline: Outline) -> set[tuple[object, ...]]:
    return {(test.scope, test.name, test.text) for test in outline.tests}


def _collect_bindings(imports: Sequence[Import]) -> set[tuple[str, str]]:
    return {(entry.module, name) for entry in imports for name in entry.names or ("",)}
