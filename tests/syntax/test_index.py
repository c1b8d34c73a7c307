"""Parsing of oversized, invalid and numerous files."""

import pytest

from gate.plugins.source_file import MAX_CHARACTERS
from gate.reporters.markdown import render_comment
from gate.reporters.text import render_text
from tests.support.project import summarize_findings

PADDING = f"# {'x' * MAX_CHARACTERS}\n"


def get_syntax_evidence(result):
    return next(check["evidence"] for check in result["auto_checks"] if check["name"] == "syntax")


def test_lists_unparsed_files_with_the_reason(project):
    project.start({"vendor/a.py": "a = 1\n"})
    files = {
        "big.py": PADDING,
        "bad.py": "a = 1\nb = (]\n",
        "a.zig": "a\n",
        "vendor/a.py": "a = 2\n",
    }

    result = project.commit(files).check("--no-run")

    assert summarize_findings(result) == [
        "inconclusive bad.py",
        "inconclusive big.py",
        "nothing-ran",
    ]
    assert get_syntax_evidence(result) == (
        "Not parsed: `bad.py` (unreadable syntax at line 2), `big.py` (larger than 1 MiB), "
        "`a.zig` (no parser for its language), `vendor/a.py` (vendored or generated)"
    )


def test_names_edited_files_of_other_languages_before_the_scores(project):
    project.start({"old.zig": "const a = 1;\n"})
    project.commit(
        {"old.zig": None, "renamed.zig": "const a = 1;\n", "b.swift": "b\n", "c.txt": ""}
    )

    result = project.check("--no-run")

    for report in (render_text(result), render_comment(result)):
        first_screen = report.partition("█")[0]
        [notice] = [line for line in first_screen.split("\n") if "Not analyzed" in line]
        assert "b.swift" in notice
        assert "renamed.zig" not in notice


def test_detects_issues_despite_unusual_bytes(project):
    files = {
        "nul.js": "// \0\neval(d);\n",
        "latin.py": b"# caf\xe9\r\neval(e)\r\n",
        "hidden.py": "access = 'user\u202e # admin'\n",
        "arabic.po": 'msgstr "\u202b\u0645\u0631\u062d\u0628\u0627\u202c"\n',
    }

    result = project.start().commit(files).check("--no-run")

    assert summarize_findings(result, "risky-code") == [
        f"risky-code {location}" for location in ("hidden.py:1", "latin.py:2", "nul.js:2")
    ]


def test_a_password_is_reported_without_its_value(project):
    output = project.start().commit({"a.py": 'PASSWORD = "k7Qz!v93"\n'}).run_check("--no-run")

    assert "literal credential" in output.stdout
    assert "k7Qz" not in output.stdout


def test_eval_in_a_test_is_a_note(project):
    result = project.start().commit({"test_a.py": "a = eval(repr(b))\n"}).check("--no-run")

    assert [f["level"] for f in result["findings"] if f["rule"] == "risky-code"] == ["note"]


@pytest.mark.parametrize(
    ("style", "expected"),
    [("snake_case", ["style-mismatch a.py:1"]), ("snake_case or camelCase", [])],
)
def test_a_task_can_specify_the_style(project, style, expected):
    project.start().commit({"a.py": "def loadAll():\n    return a\n"})
    task = {"task_goal": "Load", "code_style_follow": {"naming": style}}

    assert summarize_findings(project.check("--no-run", task=task), "style-mismatch") == expected
