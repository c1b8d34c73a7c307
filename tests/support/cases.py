"""Runs the end-to-end cases in `tests/cases`, whose README describes the keys of a case."""

import json
import os
from fractions import Fraction
from pathlib import Path
from unittest import mock

import pytest
import yaml

from gate.support import schema
from tests.support.project import GATE_TOKEN, LEAKED_TOKEN, ROOT
from tests.support.running import needs

_STARTER_TOOLS = {"slug": "npm", "clamp": "cargo"}


def parametrize_cases():
    """Parametrize a test with every case. An id is `FILE:CASE`, so `-k` selects by either."""
    files = sorted(set((ROOT / "tests/cases").glob("*.yml")) - {ROOT / "tests/cases/projects.yml"})
    return pytest.mark.parametrize(
        "case",
        [
            pytest.param(case, id=f"{file.stem}:{name}", marks=_get_marks(case))
            for file in files
            for name, case in yaml.safe_load(file.read_bytes()).items()
            if not name.startswith(".")
        ],
    )


def _get_marks(case):
    tool = case.get("needs") or _STARTER_TOOLS.get(case.get("project"))
    return [needs(tool)] if tool and "--no-run" not in case.get("args", []) else []


def run_case(case, project):
    starter, arguments, expect = case.get("project", "shop"), case.get("args", []), case["expect"]
    project.start(starter=starter, **case.get("base", {}))
    if "main" in case:
        project.run_shell("git checkout -q main")
        project.commit(**case["main"]).run_shell("git checkout -q pr")
    project.commit(**case.get("change", {})).apply(**case.get("uncommitted", {}))

    before = project.get_state()
    with mock.patch.dict(os.environ, case.get("env", {})):
        process = project.run_check(
            *arguments, task=case.get("task"), description=case.get("description")
        )
    output = process.stdout + process.stderr

    for name, text in expect.get("files", {}).items():
        assert text in (project.root / name).read_text("utf-8")
    assert "files" in expect or project.get_state() == before
    cache_files = filter(Path.is_file, Path(os.environ["XDG_CACHE_HOME"]).rglob("*"))
    cached = b"".join(map(Path.read_bytes, cache_files))
    for secret in expect.get("redacted", []):
        assert secret not in output
        assert secret.encode() not in cached
    assert GATE_TOKEN not in output
    assert LEAKED_TOKEN not in output
    for text in expect.get("says", []):
        assert text in output
    for name in expect.get("no_file", []):
        assert not (project.temp_directory / name).exists()
    if expect.get("error"):
        assert process.exit_code == 2
        return
    assert process.exit_code in (0, 1), process.stderr
    result = json.loads(process.stdout)
    assert process.exit_code == expect.get("exit_code", result["verdict"] == "fail")
    assert schema.find_violations(result, schema.load_schema("result")) == []
    _assert_scores_are_consistent(result)
    _assert_expectations(expect, result)


def _assert_scores_are_consistent(result):
    """Recalculate the scores, the total and the verdict from the findings, and compare them."""
    measured = []
    for name, entry in result["dimensions"].items():
        findings = [
            f for f in result["findings"] if f["dimension"] == name and f["level"] != "note"
        ]
        is_blocked = any(finding["level"] == "block" for finding in findings)
        deduction = 10 if is_blocked else sum(finding["points"] for finding in findings)
        if findings or entry["score"] is not None:
            assert entry["score"] == round(max(0, 10 - deduction), 1)
            measured.append((Fraction(str(entry["score"])), Fraction(str(entry["weight"]))))
    total_weight = sum(weight for _, weight in measured)
    mean = sum(score * weight for score, weight in measured) / total_weight if measured else 10
    assert result["total_score"] == (int(mean * 10) / 10 if measured else None)
    levels = {finding["level"] for finding in result["findings"]}
    unblocked_verdict = "borderline" if "review" in levels or mean < 8 else "pass"
    assert result["verdict"] == ("fail" if "block" in levels or mean < 6 else unblocked_verdict)


def _assert_expectations(expect, result):
    findings = [f for f in result["findings"] if f["level"] != "note"]
    summary = "\n".join(
        f"{f['rule']} {f['path']}: {f['message']}\n{f['evidence']}" for f in findings
    )
    actual = {
        template.format(**finding)
        for finding in findings
        for template in ("{rule}", "{rule} {path}", "{rule} {path}:{line}")
    }
    assert all(finding["evidence"] and finding["remedy"] for finding in findings)
    assert result["verdict"] in expect.get("verdict", result["verdict"]).split("|"), summary
    for expected in expect.get("has", []):
        assert actual & set(expected.split("|")), f"no {expected} in:\n{summary}"
    assert not actual & set(expect.get("lacks", [])), summary
    for rule, count in expect.get("count", {}).items():
        assert sum(finding["rule"] == rule for finding in findings) == count, summary
    for name, score in expect.get("scores", {}).items():
        assert result["dimensions"][name]["score"] == score, summary
    if "criteria" in expect:
        assert [c["status"] for c in result["criteria"]] == expect["criteria"], result["criteria"]
    if "blockers" in expect:
        assert bool(result["release_blocker_violations"]) == expect["blockers"], summary
