"""Changed statements and their mutants."""

import textwrap

import pytest

from gate.execution.evidence.probes import plan_probes
from gate.model.policy import Policy
from gate.pipeline import REGISTRY
from gate.plugins.statements import apply_edits
from gate.syntax.index import SyntaxIndex
from gate.syntax.mutants import create_mutants
from tests.support.memory import create_change


def find_statements(after, before=None, path="app.py"):
    change = create_change({path: before} if before else {}, {path: after})
    return plan_probes(change, SyntaxIndex(change, Policy(), REGISTRY)).statements


def list_mutants(text, path="app.py"):
    source, statements = REGISTRY.parse_file(path, text), dict(enumerate(find_statements(text)))
    syntax, lines = source.language.statement_syntax, range(1, len(source.lines) + 1)
    return [
        m for group in create_mutants(source, syntax, statements, lines).values() for m in group
    ]


def wrap_in_function(body):
    return f"def f(a, b):\n{textwrap.indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("body", "expected_lines"),
    [
        ('"""Doc."""\nx: int\npass\n...\nimport os', []),
        ("return g(\n    a,\n)", [(2, 3, 4)]),
        (
            "if (\n    a\n):\n    g()\nelif b:\n    h()\nelse:\n    i()",
            [(2, 3, 4), (5,), (6,), (7,), (9,)],
        ),
        ("if a:  # pragma: no cover\n    g()\nh()", [(4,)]),
        ("g()  # pragma: no cover\nh()", [(3,)]),
        ("try:\n    g()\nexcept E:  # pragma: no cover\n    h()", [(3,)]),
        ("if TYPE_CHECKING:\n    g()\nraise NotImplementedError", []),
    ],
)
def test_finds_executable_statements_with_their_own_lines(body, expected_lines):
    assert [s.lines for s in find_statements(wrap_in_function(body))] == expected_lines


def test_only_an_assignment_outside_functions_is_a_declaration():
    statements = find_statements("A = 1\nrun()\nclass C:\n    b = 2\n    def f():\n        c = 3\n")

    assert [statement.is_declaration for statement in statements] == [True, False, True, False]


@pytest.mark.parametrize("edit", ["g(a)  # why\nh(b)", "h(b)\ng(a)", "g( a )\nh(b)"])
def test_a_commented_moved_or_reformatted_statement_is_not_changed(edit):
    assert find_statements(wrap_in_function(edit), wrap_in_function("g(a)\nh(b)")) == ()


@pytest.mark.parametrize("path", ["setup.py", "scripts/release.py", "docs/a.py", "tests/util.py"])
def test_tooling_is_not_expected_to_be_tested(path):
    assert find_statements("run()\n", path=path) == ()


@pytest.mark.parametrize(
    ("body", "variant", "expected"),
    [
        ("if a < b:\n    pass", "", "if not (a < b):"),
        ("return a - b", "number", "return (a - b) + 1"),
        ("return g(a), b", "boolean", "return not g(a), b"),
        ("raise E(\n    a,\n)", "", "pass"),
        ("a.x = b", "string", 'a.x = "X"'),
        ("for x in a:\n    pass", "", "for x in ():"),
    ],
)
def test_describes_the_preferred_mutant_in_one_line(body, variant, expected):
    assert list_mutants(wrap_in_function(body))[0].describe(variant).mutated == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("count = 0", False),
        ("a.count = 0", True),
        ("a.flush()", False),
        ("if a:\n    logger.info(b)", False),
        ("if a:\n    logger.info(b)\n    return", True),
        ("if a:\n    logger.info(b)\nelse:\n    return", True),
    ],
)
def test_a_survivor_in_an_incidental_statement_is_not_reportable(body, expected):
    assert list_mutants(wrap_in_function(body))[0].is_reportable is expected


def test_every_python_mutant_compiles_and_keeps_its_line_numbers():
    text = wrap_in_function(
        "if(a): return(b)\n"
        "while (c := g(*a, **b, k={1: b})):\n"
        "    x = yield a if b else c  # comment\n"
        "    del a[0]; a.y += [\n        1,  # one\n    ]\n"
        "    g(x for x in a)\n"
        "    raise E(\n        f'{a}'\n    ) from None\n"
        "return a, \\\n    b"
    )
    mutants = list_mutants(text)

    assert len(mutants) > 15
    for mutant in mutants:
        for variant in (None, "number", "list"):
            mutated = apply_edits(text, mutant.create_edits(variant))
            compile(mutated, "app.py", "exec")
            assert mutated.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("path", "before", "after", "is_changed"),
    [
        ("a.py", "x = cast(F, a).name", "x = a.name", False),
        ("a.py", "return a", "return t.cast('list[int]', a)", False),
        ("a.py", "x = []", "x: list[int] = []", False),
        ("a.py", "return cast(F, a)", "return cast(F, b)", True),
        ("a.py", "return column.cast(A)", "return column.cast(B)", True),
        ("a.ts", "return a.b", "return (a as B).b!", False),
        ("a.ts", "if (a) g(a)", "if (a!) g<B>(a satisfies B)", False),
        ("a.ts", "const x = g((y) => y)", "const x: X = g((y: Y): Y => y)", False),
        ("a.ts", "return a as B", "return b as B", True),
    ],
)
def test_a_statement_whose_static_types_are_edited_is_not_changed(path, before, after, is_changed):
    wrap = wrap_in_function if path.endswith(".py") else "function f(a, b) {{\n  {}\n}}\n".format

    assert bool(find_statements(wrap(after), wrap(before), path)) is is_changed


def test_negated_literal_is_shown_as_its_opposite():
    mutant, *_ = list_mutants(wrap_in_function("return True"))

    assert mutant.describe("boolean").mutated == "return False"
