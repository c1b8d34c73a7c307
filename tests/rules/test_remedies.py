"""A rule that reports several kinds of finding gives each a remedy that applies to it."""

import pytest

TEST = "tests/test_cart.py"
MOCKED_TEST = """\
from unittest.mock import patch

from shop import cart


def test_mocked():
    with patch("shop.cart.total", return_value=5):
        assert cart.total([1]) == 5
"""


@pytest.mark.parametrize(
    ("rule", "step", "expected"),
    [
        ("test-gamed", {"write": {"tests/test_new.py": MOCKED_TEST}}, "Call the real code"),
        ("test-weakened", {"append": {TEST: "\ndef test_new():\n    assert True\n"}}, "expected"),
        ("test-removed", {"edit": [(TEST, "def test_", "def check_")]}, "Restore the name"),
        ("risky-code", {"write": {"a.py": "def f(x):\n    return eval(x)\n"}}, "Parse the string"),
        ("phantom-import", {"write": {"src/shop/a.py": "from .b import c\n"}}, "import's path"),
        ("dependency-added", {"write": {"requirements.txt": "arrow\n"}}, "tell the reviewer"),
        ("policy-changed", {"append": {".gate.yml": "self_waive: true\n"}}, "review this edit."),
        ("nothing-ran", {"write": {"a.py": "A = 1\n"}}, "commands are not skipped"),
    ],
)
def test_remedy_fits_the_finding(shop, rule, step, expected):
    findings = shop.commit(**step).check("--no-run")["findings"]
    assert expected in next(finding["remedy"] for finding in findings if finding["rule"] == rule)
