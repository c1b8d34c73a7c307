"""Which tests count as changed, and what they assert."""

import pytest

from gate.execution.evidence.changed_tests import find_changed_tests
from gate.model import runs
from gate.model.mutation import Expectations
from gate.model.policy import Policy
from gate.pipeline import REGISTRY
from gate.syntax.index import SyntaxIndex
from tests.support.memory import create_change

PATH = "tests/test_a.py"
ASSERTS_VALUES = Expectations(has_assertions=True, asserts_values=True)


def find_test(before, after, test_id=(PATH, "test_a")):
    change = create_change(before, after)
    run = runs.Run(tests=(runs.TestResult(*test_id, "passed"),))
    tests = find_changed_tests(run, change, SyntaxIndex(change, Policy(), REGISTRY, ()))
    return next(iter(tests.values()), None)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("ROWS = [\n    1,\n]\n@pytest.mark.parametrize('row', ROWS)\n", True),
        ("@pytest.fixture(params=[1,])\ndef row(request):\n    return request.param\n", True),
        ("ROWS = [1,]\n@pytest.fixture(params=ROWS)\ndef row(request):\n    return 0\n", True),
        ("@pytest.fixture\ndef row():\n    return [1,]\n", False),
        ("OTHER = [1,]\n", False),
    ],
)
def test_extending_a_table_outside_a_test_edits_the_test(header, expected):
    source = f"{header}def test_a(row):\n    assert double(row) == row * 2\n"

    test = find_test({PATH: source}, {PATH: source.replace("1,", "1, 7,")})

    assert bool(test) is expected


def test_tells_tests_with_one_title_apart_by_their_order():
    suites = [f"when('{name}', () => {{ it('works', () => run('{name}')) }})\n" for name in "abc"]
    change = create_change({"a.test.js": suites[0] + suites[2]}, {"a.test.js": "".join(suites)})
    run = runs.Run(
        tests=tuple(runs.TestResult("a.test.js", f"{n}::works", "passed") for n in "abc")
    )

    tests = find_changed_tests(run, change, SyntaxIndex(change, Policy(), REGISTRY, ()))

    assert [test_id.name for test_id in tests] == ["b::works"]


def test_a_new_table_does_not_edit_a_test_that_shadows_its_name():
    source = "def test_a():\n    rows = [1]\n    assert total(rows) == 1\n"

    assert not find_test({PATH: source}, {PATH: f"rows = [7]\n{source}"})


def test_extending_a_package_level_table_edits_a_go_test():
    source = """package a
var cases = []int{
	1,
}
func TestA(t *testing.T) { for _, n := range cases { if Double(n) != n*2 { t.Fail() } } }
"""
    after = source.replace("1,", "1,\n\t7,")

    assert find_test({"a_test.go": source}, {"a_test.go": after}, (".", "TestA"))


@pytest.mark.parametrize(
    ("body", "expected_has_assertions", "expected_can_give_evidence"),
    [
        ("run()", False, True),
        ("verify(run())", True, True),
        ("assert run() is not None; verify(run())", True, True),
        ("require(run())", True, False),
        ("assert isinstance(run(), str) and run().startswith('a')", True, True),
        ("assert run() is not None and isinstance(run(), str)", True, False),
    ],
)
def test_classifies_assertions(body, expected_has_assertions, expected_can_give_evidence):
    helpers = """def verify(value):
    compare(value)
def compare(value):
    assert value == 5
def require(value):
    assert value is not None
"""
    test = find_test({}, {"tests/helpers.py": helpers, PATH: f"def test_a():\n    {body}\n"})

    assert test.expectations.has_assertions is expected_has_assertions
    assert test.expectations.can_give_evidence is expected_can_give_evidence


@pytest.mark.parametrize(
    ("condition", "expected_can_give_evidence"),
    [
        ("ok := IsValid(1); !ok", True),
        ("_, ok := New().(*T); !ok", False),
        ("value := recover(); value == nil", True),
        ("value := New(); value == nil", False),
    ],
)
def test_classifies_go_conditions(condition, expected_can_give_evidence):
    source = f"package a\nfunc TestA(t *testing.T) {{ if {condition} {{ t.Fail() }} }}\n"

    test = find_test({}, {"a_test.go": source}, (".", "TestA"))

    assert test.expectations.can_give_evidence is expected_can_give_evidence


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("run()", Expectations()),
        ("run()  # an argument error", Expectations()),
        ("run()  # must not raise", Expectations(expects_no_error=True)),
        ("assert run() is not None  # must not raise", Expectations(has_assertions=True)),
        ("try: run()\n    except E: pytest.fail()", Expectations(expects_no_error=True)),
        ("assert isinstance(run(), str)", Expectations(has_assertions=True)),
        ("assert isinstance(run(), a.Path)", Expectations(has_assertions=True, asserts_class=True)),
        ("run().stdout.fnmatch_lines(['a*'])", ASSERTS_VALUES),
    ],
)
def test_classifies_python_expectations(body, expected):
    assert find_test({}, {PATH: f"def test_a():\n    {body}\n"}).expectations == expected


def test_a_name_can_expect_no_error_beside_a_type_assertion():
    source = "def test_does_not_crash():\n    assert isinstance(run(), str)\n"

    test = find_test({}, {PATH: source}, (PATH, "test_does_not_crash"))

    assert test.expectations == Expectations(has_assertions=True, expects_no_error=True)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("expect(() => run()).not.toThrow()", Expectations(expects_no_error=True)),
        ("assert.doesNotThrow(run)", Expectations(expects_no_error=True)),
        ("strictEqual(run(), 1)", ASSERTS_VALUES),
        ("if (run() !== 1) { throw new Error('wrong') }", ASSERTS_VALUES),
        ("run(() => { throw new Error('stimulus') })", Expectations()),
        ("expect(run()).toBeInstanceOf(Object)", Expectations(has_assertions=True)),
        (
            "expect(run()).toBeInstanceOf(URL)",
            Expectations(has_assertions=True, asserts_class=True),
        ),
    ],
)
def test_classifies_javascript_expectations(body, expected):
    test = find_test({}, {"a.test.js": f"it('a', () => {{ {body} }})\n"}, ("a.test.js", "a"))

    assert test.expectations == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if err := Run(); err != nil { t.Fatal(err) }", Expectations(expects_no_error=True)),
        ('golden.Assert(t, Run(), "a.golden")', ASSERTS_VALUES),
    ],
)
def test_classifies_go_expectations(body, expected):
    source = f"package a\nfunc TestA(t *testing.T) {{ {body} }}\n"

    assert find_test({}, {"a_test.go": source}, (".", "TestA")).expectations == expected
