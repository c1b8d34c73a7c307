"""Validates the examples and links in the documentation."""

import re
import runpy
import shlex
import subprocess
import sys

import pytest

from gate.cli import parse_arguments
from gate.policy.parse import parse_policy
from gate.rules import RULES_BY_ID
from gate.support import documents
from gate.task import native
from tests.support.project import ROOT, run_gate

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def parametrize_examples(pattern):
    examples = [
        pytest.param(match[1], id=f"{path.name}:{text.count(chr(10), 0, match.start()) + 1}")
        for path, text in sorted(PAGES.items())
        for match in re.finditer(pattern, text, re.DOTALL | re.MULTILINE)
    ]
    assert examples
    return pytest.mark.parametrize("example", examples)


@parametrize_examples(r"^```yaml\n# \.gate\.yml\n(.*?)^```")
def test_policy_example_is_valid(example):
    assert parse_policy(example.encode(), "policy", RULES_BY_ID, lambda _location: b"").digest


@parametrize_examples(r"^```yaml\n# (?:task|\.gate/tasks/\S+)\.yml\n(.*?)^```")
def test_task_example_is_valid(example):
    document = documents.parse_document(example.encode(), "task")

    assert native.parse_task_document(document, "task").goal


@parametrize_examples(
    r"^(?:\$ )?gate ((?:check|init|task|explain|replay|trend|eval|evidence)\b[^\[\n]*)$"
)
def test_command_example_parses(example):
    assert parse_arguments(shlex.split(re.split(r" [#|>]", example)[0])).run_subcommand


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_and_anchors_exist(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", PAGES[page]):
        target_path = (page.parent / target).resolve() if target else page
        assert target_path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", target_path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_readme_lists_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_rule_reference_is_up_to_date():
    generated = run_gate("explain", "--format", "markdown", cwd=ROOT).stdout
    assert PAGES[ROOT / "docs/rules.md"] == generated, "run `make docs`"


def test_runner_table_is_up_to_date():
    table = runpy.run_path(str(ROOT / "docs/update_runners.py"))["format_table"]()
    assert f"\n\n{table}\n" in PAGES[ROOT / "docs/runners.md"], "run `make docs`"


def test_explain_describes_rule_or_suggests_closest():
    assert "Restore the test" in run_gate("explain", "failure-hidden", cwd=ROOT).stdout
    assert len(run_gate("explain", cwd=ROOT).stdout.splitlines()) == len(RULES_BY_ID)
    assert "Did you mean `test-failed`?" in run_gate("explain", "tests-failed", cwd=ROOT).stderr


def test_demo_output_matches_readme():
    demo = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py"], capture_output=True, text=True
    )
    assert demo.returncode == 0, demo.stderr
    assert "[failure-hidden] `test_small_order_pays_shipping`" in demo.stdout
