import pytest

from gate.execution.failure_excerpt import extract_failure_excerpt

PREAMBLE = "\n> test\n> run\n\n  ✔ reports an Error: on bad input\n"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "  1) joins\n\n  1 passing\n  1 failing\n\n  1) joins:\n\n    AssertionError: a != b\n",
            "  1 failing\n  1) joins:\n    AssertionError: a != b",
        ),
        ("ok 1 - adds\nnot ok 2 - joins\n# got 3\n", "not ok 2 - joins\n# got 3"),
        ("Failed: 0\n[  FAILED  ] Cart.Adds\n", "[  FAILED  ] Cart.Adds"),
        (
            "There was 1 failure:\n\n1) CartTest::testAdds",
            "There was 1 failure:\n1) CartTest::testAdds",
        ),
    ],
    ids=["mocha", "tap", "googletest", "phpunit"],
)
def test_excerpt_starts_at_the_most_specific_marker(output, expected):
    assert extract_failure_excerpt(PREAMBLE + output) == expected


def test_excerpt_starts_at_an_error_if_no_test_is_named():
    output = "building\ncart.c:3:1: error: expected ';'\n" + "cleaning\n" * 50
    assert extract_failure_excerpt(output).split("\n") == [
        "cart.c:3:1: error: expected ';'",
        *["cleaning"] * 29,
    ]


def test_output_without_a_marker_has_no_excerpt():
    assert extract_failure_excerpt("3 passed, 0 failed\ncoverage is 70%\n") == ""
