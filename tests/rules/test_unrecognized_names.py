"""An unusual name or argument does not hide a change from a rule."""

import pytest

from tests.support.project import summarize_findings


@pytest.mark.parametrize("length", [10, 200, 201])
def test_reports_the_importer_of_a_removed_name(project, length):
    name = "n" * length
    project.start({"a.py": f"{name} = 1\nB = 2\n", "b.py": f"from a import {name}\n"})

    findings = project.commit({"a.py": "B = 2\n"}).check("--no-run")["findings"]

    assert [finding["rule"] for finding in findings if "import" in finding["rule"]] == [
        "phantom-import"
    ]


def test_recognizes_a_check_whose_last_word_is_a_package_option(project):
    project.start({"Makefile": "test:\n\tpytest --extra\n"})

    result = project.commit({"Makefile": "test:\n\tpytest --extra || true\n"}).check("--no-run")

    assert summarize_findings(result, "checks-loosened") == ["checks-loosened Makefile:2"]
