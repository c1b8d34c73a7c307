"""The function names in the test evidence table."""

import pytest

from gate.analysis.evidence.functions import index_function_names
from tests.support.memory import create_context


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.js", "exports.add = (a) => a + 1;\nrun();\n", {1: "add"}),
        ("a.js", "module.exports.add = function () {\n};\n", {1: "add", 2: "add"}),
        ("a.js", "module.exports = function () {};\n", {1: "module.exports"}),
        ("a.js", "module.exports = {\n  add: () => {},\n};\n", {2: "add"}),
        ("a.ts", "Cart.prototype.add = function () {};\n", {1: "Cart.prototype.add"}),
        ("a.js", "exports.add = () => {\n  a.b = () => 1; };\n", {1: "add", 2: "add"}),
        ("a.js", "function add() {\n  a.b = () => 1; }\n", {1: "add", 2: "add"}),
        ("a.js", "exports.rate = 2;\n", {}),
        ("a.py", "RATES = sorted(RATES, key=lambda rate: -rate)\n", {}),
    ],
)
def test_names_a_function_that_is_assigned_to_a_member(path, source, expected):
    lines = range(1, source.count("\n") + 1)
    assert index_function_names(create_context({}, {path: source}), path, lines) == expected
