"""Builds the `Outline` of a parsed file."""

from collections.abc import Callable
from functools import partial

from gate.model.outline import Outline, TestBody, TestCase
from gate.model.tree import FileTree
from gate.plugins.nodes import get_line
from gate.plugins.registry import Registry
from gate.plugins.source_file import SourceFile, parse_source
from gate.support.code_text import compile_regex
from gate.syntax.definitions import parse_definitions
from gate.syntax.test_bodies import parse_test_body
from gate.syntax.test_cases import find_helpers, find_test_regions, find_tests


def parse_outline(
    source: SourceFile, is_edited: Callable[[range], bool] = lambda _: False
) -> Outline:
    """Build the outline of `source`.

    A test's body is parsed now if its lines satisfy `is_edited`, and otherwise on first access.
    """
    language = source.language
    definitions = list(parse_definitions(source))
    tests = find_tests(source, definitions)
    bodies = _LazyTestBodies(source)
    cases = []
    for index, test in enumerate([*tests, *find_helpers(source, definitions, tests)]):
        if is_edited(test.lines):
            bodies.by_index[index] = parse_test_body(source, test)
        case = TestCase(
            name=test.name,
            lines=test.lines,
            scope=test.scope,
            outer_markers=test.markers,
            text="\n".join(node.text() for node in test.nodes),
            read_body=partial(bodies.get_body, index),
            titles=test.titles,
            wrapper_titles=test.wrapper_titles,
        )
        cases.append(case)
    errors = source.find_all("ERROR")
    package = compile_regex(language.package_declaration).search(source.text)
    return Outline(
        language=language.name,
        definitions=tuple(parsed.definition for parsed in definitions),
        tests=tuple(cases[: len(tests)]),
        helpers=tuple(cases[len(tests) :]),
        test_regions=tuple(find_test_regions(source, definitions)),
        imports=tuple(language.parse_imports(source)) if language.parse_imports else (),
        exports=language.parse_exports(source) if language.parse_exports and not errors else None,
        package=package[1] if package else "",
        error_line=get_line(errors[0]) if errors else None,
    )


def read_outline(registry: Registry, tree: FileTree, path: str) -> Outline | None:
    """Parse the file `path` of `tree`. Return None if it is too large or has no parser."""
    source = registry.parse_file(path, tree.read_text(path))
    return parse_outline(source) if source else None


class _LazyTestBodies:
    """The bodies of a file's tests and helpers. It keeps no tree, so that it can be pickled."""

    def __init__(self, source: SourceFile) -> None:
        self._reparse = partial(
            parse_source,
            source.path,
            source.text,
            source.language,
            is_test_file=source.is_test_file,
        )
        self.by_index: dict[int, TestBody] = {}

    def get_body(self, index: int) -> TestBody:
        if index not in self.by_index and (source := self._reparse()):
            definitions = list(parse_definitions(source))
            tests = find_tests(source, definitions)
            for test_index, test in enumerate([*tests, *find_helpers(source, definitions, tests)]):
                if test_index not in self.by_index:
                    self.by_index[test_index] = parse_test_body(source, test)
        return self.by_index[index]
