"""A test whose tool is missing must not go unnoticed in CI."""

import pytest

from tests.support.tools import report_missing_tool


@pytest.mark.parametrize(
    ("ci", "expected"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)]
)
def test_missing_tool_fails_only_in_ci(monkeypatch, ci, expected):
    monkeypatch.setenv("CI", ci)
    outcomes = (pytest.fail.Exception, pytest.skip.Exception)
    with pytest.raises(outcomes, match="go is not installed") as raised:
        report_missing_tool("go")
    assert raised.type is expected
