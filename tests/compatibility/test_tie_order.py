"""Findings that share a rule, location and fingerprint key are numbered in `sort_key` order.

The number is part of the fingerprint, so another order would move a waiver to another finding.
"""

import re
from collections import defaultdict
from itertools import count

import pytest

from gate.model.findings import Rule

WORKFLOW = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: {}\n"
STYLED_MODULE = "".join(f'def get_{name}():\n    return "{name}"\n\n\n' for name in "abcdefghij")
BASE_FILES = {
    ".github/workflows/ci.yml": WORKFLOW.format("pytest --strict-markers --cov-fail-under=90"),
    "package.json": '{"name": "shop"}',
    "styled.py": STYLED_MODULE,
    "tests/test_cart.py": "def test_total():\n    assert len([1]) == 1\n",
}
HEAD_FILES = {
    ".github/workflows/ci.yml": WORKFLOW.format("pytest --cov-fail-under=50 -k fast"),
    "package.json": '{"name": "shop", "scripts": {"preinstall": "make", "postinstall": "make"}}',
    "styled.py": STYLED_MODULE + "def getLast(name='k'):\n    return name\n",
    "risky.py": (
        "import os\n\n\ndef run(db, text):\n"
        '    eval(text); db.execute(f"SELECT * FROM t WHERE a = {text}"); os.system(f"ls {text}")'
        '; password = "kX9v2LqP7zT4"  # \u202e\n'
    ),
    "stubs/notes.js": "/* TODO: one */ /* FIXME: two */\n",
    "pending.js": (
        'function save() { throw new Error("not implemented"); } '
        'function load() { throw new Error("not implemented"); }\n'
    ),
    "tests/conftest.py": (
        "import sys\n\n\ndef pytest_runtest_logreport(report):\n"
        '    report.outcome = "passed"; sys.exit(0)\n'
    ),
    "tests/test_cart.py": (
        "def test_total():\n    pass\n\n\ndef test_total():\n    assert len([1]) == 1\n"
    ),
}
RELEASED_ORDER = {
    "checks-loosened": ["50", "-k", "strict-markers"],
    "dependency-added": ["postinstall", "preinstall"],
    "risky-code": [r"U\+202E", "eval", "password", "SQL", "shell"],
    "stub-added": ["load", "save"],
    "style-mismatch": ["camelCase", "quotes"],
    "test-gamed": ["success|exit", "overr|outcome"],
    "test-weakened": ["cannot fail", "defined"],
    "todo-added": ["FIXME", "TODO"],
}
"""For each rule, a regex that identifies each of its tied findings by the message."""


@pytest.fixture(params=[1, -1], ids=["ascending", "descending"])
def reworded_messages(request, monkeypatch):
    """Make messages sort in, or against, the order in which the findings are created."""
    create_finding, prefixes = Rule.create_finding, count(5000, request.param)

    def create_reworded_finding(rule, message, **fields):
        return create_finding(rule, f"{chr(next(prefixes))} {message}", **fields)

    monkeypatch.setattr(Rule, "create_finding", create_reworded_finding)


def test_false_claims_in_one_sentence_keep_the_released_order(project, reworded_messages):
    lint = {"run": "test ! -e a.py || ! echo 'a.py:1:1: E1 bad'"}
    toolchain = {"lint": lint, "typecheck": lint, "test": "test ! -e a.py"}
    result = (
        project.start({"b.py": ""})
        .commit({"a.py": "A = 1\n"})
        .check(
            policy={"toolchain": toolchain},
            description="Typecheck passes, all tests pass and lint passes.",
        )
    )

    messages = [f["message"] for f in result["findings"] if f["rule"] == "false-claim"]
    for pattern, message in zip(["test.* fails", "lint", "typecheck"], messages, strict=True):
        assert re.search(pattern, message), messages


def test_tied_findings_keep_the_released_order(project, reworded_messages):
    result = project.start(BASE_FILES).commit(HEAD_FILES).check("--no-run")

    messages_by_location = defaultdict(list)
    for finding in result["findings"]:
        location = finding["rule"], finding["path"], finding["line"]
        messages_by_location[location].append(finding["message"])
    ties = {key[0]: messages for key, messages in messages_by_location.items() if len(messages) > 1}
    for rule, patterns in RELEASED_ORDER.items():
        for pattern, message in zip(patterns, ties[rule], strict=True):
            assert re.search(pattern, message), ties[rule]
