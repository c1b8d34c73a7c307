import pickle
from copy import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict

from gate.model.outline import AssertionDefect
from gate.pipeline import REGISTRY
from gate.plugins.grammar import Grammar
from gate.plugins.language import Language
from gate.plugins.source_file import parse_source
from gate.support.code_text import normalize_code, unquote
from gate.syntax.outline_parser import parse_outline


def create_outline(path, text):
    return parse_outline(REGISTRY.parse_file(path, text))


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a.py",
            "A, B = 1, 2\nclass C:\n  d = 1\n  def e(self):\n    local = 1\n",
            ["variable A", "variable B", "class C", "variable C.d", "method C.e"],
        ),
        (
            "a.js",
            "const a = () => { const local = 1; };\nclass B { c() {} }",
            ["function a", "class B", "method B.c"],
        ),
        ("a.tsx", "interface A {}\nexport const b = <p />;", ["type A", "variable b"]),
        ("a.go", "package a\ntype A struct{}\nfunc (a *A) B() {}\n", ["type A", "method A.B"]),
        ("a.rs", "mod a { impl<T> B<T> { fn c() {} } }", ["module a", "class a.B", "method a.B.c"]),
        ("A.java", "class A { int b; A() { int local; } }", ["class A", "variable A.b"]),
    ],
)
def test_parses_definitions(path, text, expected):
    definitions = create_outline(path, text).definitions

    assert [f"{d.kind} {'.'.join((*d.scope, d.name))}" for d in definitions] == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "import a.b as c, d", ["import a.b", "import d"]),
        ("a.py", "from ..a import b as c, d\nfrom e import *", ["import ..a b d", "import e *"]),
        ("a.py", "try:\n  import a\nexcept ImportError: pass", ["import a optional"]),
        ("a.py", "if TYPE_CHECKING:\n  import a", ["import a type_only"]),
        ("a.py", "import_module('a'); import_module(name)", ["import a dynamic"]),
        ("a.js", "import a, {b as c} from 'x'", ["import x default b"]),
        ("a.js", "export * from 'x'; export {a} from 'y'", ["reexport x *", "reexport y a"]),
        ("a.js", "if (a) require('x'); import('y')", ["require x optional", "import y dynamic"]),
        ("a.ts", "import type {A} from 'x'", ["import x A type_only"]),
        ("a.ts", "import {type A, b} from 'x'", ["import x A b"]),
        ("a.go", 'package a\nimport (\n\tx "a/b"\n)\n', ["import a/b"]),
        ("a.rs", "use a::{self, b as c, d::*};", ["use a", "use a b", "use a::d *"]),
        ("a.rs", "#[cfg(unix)] mod a; extern crate b;", ["mod a optional", "extern-crate b"]),
        ("A.java", "import static a.B.c; import d.*;", ["static a.B c", "import d *"]),
    ],
)
def test_parses_imports(path, text, expected):
    flags = ("optional", "type_only", "dynamic")

    assert expected == [
        " ".join((entry.form, entry.module, *entry.names, *(f for f in flags if getattr(entry, f))))
        for entry in create_outline(path, text).imports
    ]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "import a.b\nif a:\n  c = 1\ndef d():\n  global e\n  f = 1", {"a", "c", "d", "e"}),
        ("a.py", "from a import *", None),
        ("a.py", "def __getattr__(name): ...", None),
        ("a.py", "a = (", None),
        ("a.ts", "export const {a} = x; export {b as c}; export default 1", {"a", "c", "default"}),
        ("a.ts", "export type A = 1; export * as b from 'b'", {"A", "b"}),
        ("a.js", "export * from 'a'", None),
        ("a.js", "module.exports = {}", None),
    ],
)
def test_parses_exports(path, text, expected):
    assert create_outline(path, text).exports == expected


def test_parses_markers_and_literals_but_not_docstrings_or_messages():
    [test] = create_outline(
        "test_a.py",
        """\
@pytest.mark.skip(reason="slow")
class TestCart:
    # Seen in March.
    @pytest.mark.parametrize("n", [1, (2, 3)])
    def test_total(self, n):
        "Adds up."
        assert cart.total( n, 'x' ) == -5, "wrong"
""",
    ).tests

    assert (test.name, test.scope, test.lines) == ("test_total", ("TestCart",), range(3, 8))
    assert test.body.calls == {"total"}
    assert test.body.literals == ("n", "1", "2", "3", "x", "-5")
    assert test.assertion_texts == ('assert cart.total(n,"x")==-5',)
    assert test.skip_markers == ('@pytest.mark.skip(reason="slow")',)
    assert test.body.parameter_sets == ("1", "(2,3)")


@pytest.mark.parametrize(
    ("path", "text", "assertion"),
    [
        (
            "a.test.ts",
            "describe('s', () => it('t', () => expect(f(1)).toBe(2)))",
            "expect(f(1)).toBe(2)",
        ),
        (
            "a.rs",
            '#[cfg(test)] mod s { #[test] fn t() { assert!(f(1) > 2, "m"); } }',
            "assert!(f(1)>2)",
        ),
        (
            "S.java",
            'class s { @Test void t() { assertEquals(f(1), 2, "m"); } }',
            "assertEquals(f(1),2)",
        ),
    ],
)
def test_parses_tests_in_other_languages(path, text, assertion):
    [test] = create_outline(path, text).tests

    assert (test.scope, test.name, test.body.literals) == (("s",), "t", ("1", "2"))
    assert test.assertion_texts == (assertion,)
    assert "f" in test.body.calls


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("test_a.py", "def test_a():\n  assert (f(), 1)", AssertionDefect.TUPLE),
        ("a.test.js", "it('a', () => { expect(f()); })", AssertionDefect.NO_MATCHER),
        ("a.test.js", "it('a', () => { expect(a).toBeNull; })", AssertionDefect.MATCHER_NOT_CALLED),
        ("a.test.js", "it('a', () => { assert.rejects(f()); })", AssertionDefect.NOT_AWAITED),
        (
            "a_test.go",
            "func TestA(t *T) { defer func() { recover() }(); assert.Nil(t, f()) }",
            AssertionDefect.PANIC_RECOVERED,
        ),
        (
            "a.rs",
            "#[test] fn a() { let _ = catch_unwind(|| assert!(f())); }",
            AssertionDefect.FAILURE_CAUGHT,
        ),
        (
            "A.java",
            "class A { @Test void a() { try (var b = f()) { assert b; } catch (Error e) {} } }",
            AssertionDefect.FAILURE_CAUGHT,
        ),
    ],
)
def test_finds_language_specific_assertion_defects(path, text, expected):
    [test] = create_outline(path, text).tests

    assert test.body.defects == (expected,)


def test_parses_test_body_after_pickling():
    outline = create_outline("test_a.py", "def test_a():\n  assert f()")

    [test] = pickle.loads(pickle.dumps(outline)).tests

    assert test.assertion_texts == ("assert f()",)


@pytest.mark.parametrize("name", REGISTRY.languages)
def test_language_can_be_pickled_for_worker_processes(name):
    language = REGISTRY.languages[name]

    assert asdict(pickle.loads(pickle.dumps(language))) == asdict(language)


MINIMAL_LANGUAGE = Language(
    name="ruby",
    parsers={".rb": "ruby"},
    grammar=Grammar(
        comments=("comment",),
        strings=("string",),
        constants=("integer",),
        identifiers=("identifier",),
        calls=("call",),
        blocks=("body_statement",),
        conditions=("if",),
        definitions={"class": "class", "method": "function"},
    ),
)


def test_parses_language_with_only_required_fields():
    text = "class A\n  def b\n    f(1)\n  end\nend\n"

    outline = parse_outline(parse_source("a.rb", text, MINIMAL_LANGUAGE, is_test_file=True))

    assert [(d.kind, d.name) for d in outline.definitions] == [("class", "A"), ("method", "b")]
    assert [helper.body.literals for helper in outline.helpers] == [("1",)]
    assert (outline.tests, outline.imports, outline.exports) == ((), (), None)


def test_parses_test_declared_with_trailing_block():
    language = replace(
        MINIMAL_LANGUAGE,
        grammar=replace(
            MINIMAL_LANGUAGE.grammar, callee_fields=("receiver", "method"), lambdas=("do_block",)
        ),
        test_syntax=replace(
            MINIMAL_LANGUAGE.test_syntax,
            suite_callee=r"^RSpec\.describe$",
            test_callee="^it$",
            assertion_callee="^expect$",
        ),
    )
    text = "RSpec.describe 's' do\n  it 't' do\n    expect(f(1)).to eq(2)\n  end\nend\n"

    [test] = parse_outline(parse_source("a.rb", text, language, is_test_file=True)).tests

    assert (test.scope, test.name, test.assertion_texts) == (
        ("s",),
        "t",
        ("expect(f(1)).to eq(2)",),
    )


def test_masks_comments_by_character_offset():
    lines = REGISTRY.parse_file("a.py", 'é = "#"  # one\n"""Two."""\nx = 1').code_lines

    assert [line.rstrip() for line in lines] == ['é = "#"', "", "x = 1"]


def test_normalize_code_keeps_whitespace_in_strings():
    assert normalize_code("f( a,\n  'b  c',\n) is  None;") == 'f(a,"b  c")is None'


@pytest.mark.parametrize("literal", ['"a"', "f'a'", '"""a"""', "`a`", 'r#"a"#'])
def test_unquote_removes_prefix_and_quotes(literal):
    assert unquote(literal) == "a"


TOKENS = (
    "def test_a():|it('a', () => {|func TestA(t *T) {|#[test] fn a() {|class A { @Test void a() {"
    "|assert |expect(|export |import |use |from |return |if |try"
    "|a|.|::|(|)|{|}|[|,|;|=|'|\"|\n|\n  "
)


@given(st.lists(st.sampled_from(TOKENS.split("|")), max_size=25).map("".join))
def test_parses_outline_of_invalid_code(text):
    for language in REGISTRY.languages.values():
        outline = create_outline(f"tests/a{next(iter(language.parsers))}", text)

        assert outline.language == language.name
        assert all(test.lines.stop <= text.count("\n") + 2 for test in outline.tests)


def test_methods_of_a_class_that_a_test_class_inherits_are_tests():
    text = """\
class Prices:
    def test_price(self): ...
class Client:
    def test_connection(self): ...
class TcpPrices(Prices, TestCase): ...
"""
    assert [test.name for test in create_outline("test_a.py", text).tests] == ["test_price"]
