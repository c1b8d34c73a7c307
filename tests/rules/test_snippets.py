"""Runs the small pull requests in `snippets/`, whose README describes the format."""

import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from gate.analysis.code import DETECTORS
from gate.analysis.context import AnalysisContext
from gate.git.changes import find_revisions, gather_change
from gate.git.repository import open_repository
from gate.model.policy import Policy
from gate.pipeline import REGISTRY, TASK_FORMATS, judge_change
from gate.plugins.language import NEVER
from gate.syntax.index import SyntaxIndex
from tests.support.project import Project


@dataclass
class Snippet:
    rule: str
    name: str
    directory: str
    before: dict = field(default_factory=lambda: defaultdict(str))
    after: dict = field(default_factory=lambda: defaultdict(str))
    expected: list = field(default_factory=list)

    def add_line(self, marker, text, old_path, new_path):
        if marker in " -?":
            self.before[old_path] += f"{text}\n"
        if marker != "-":
            self.after[new_path] += f"{text}\n"
        if marker in "!?":
            self.expected.append((new_path, self.after[new_path].count("\n")))


def read_snippets():
    for file in sorted(Path(__file__).with_name("snippets").glob("*.txt")):
        for index, case in enumerate(f"\n{file.read_text('utf-8')}".split("\n== ")[1:]):
            name, *lines = case.rstrip("\n").split("\n")
            snippet = Snippet(file.stem, name, f"{file.stem}{index}/")
            for line in lines:
                if line.startswith("@@ "):
                    paths = [snippet.directory + path for path in line[3:].split(" -> ")]
                elif line.startswith(">> "):
                    snippet.expected.append((snippet.directory + line[3:], None))
                else:
                    snippet.add_line(line[:1] or " ", line[2:], paths[0], paths[-1])
            yield snippet


SNIPPETS = list(read_snippets())


@pytest.fixture(scope="module")
def load_change(tmp_path_factory):
    """One repository contains every snippet, each as a separate commit on a common base."""
    project = Project(tmp_path_factory.mktemp("snippets"))
    project.run_shell("git init -q -b main --template=")
    base = {path: text for snippet in SNIPPETS for path, text in snippet.before.items()}
    stream = _format_commit("main", "", {}, base) + "".join(
        _format_commit(
            snippet.directory[:-1], "from refs/heads/main\n", snippet.before, snippet.after
        )
        for snippet in SNIPPETS
    )
    with open_repository(project.root) as repository:
        subprocess.run(
            ["git", "fast-import", "--quiet"], input=stream.encode(), cwd=project.root, check=True
        )
        yield lambda branch: gather_change(
            repository, find_revisions(repository, "main", branch), REGISTRY.roles
        )


def _format_commit(branch, parent, before, after):
    header = f"commit refs/heads/{branch}\ncommitter Case <case@example.com> 0 +0000\ndata 0\n"
    deleted = [f"D {path}\n" for path in before if path not in after]
    modified = [f"M 644 inline {p}\ndata {len(t.encode())}\n{t}\n" for p, t in after.items()]
    return "".join([header, parent, *deleted, *modified])


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda s: f"{s.rule}: {s.name}")
def test_rule_fires_on_the_marked_lines_only(snippet, load_change):
    change, policy = load_change(snippet.directory[:-1]), Policy()
    index = SyntaxIndex(change, policy, REGISTRY, DETECTORS)
    context = AnalysisContext(
        registry=REGISTRY, task_formats=TASK_FORMATS, change=change, index=index, policy=policy
    )
    _, findings = judge_change(context)
    paths_with_any_line = {path for path, line in snippet.expected if line is None}

    locations = [
        (f.path, None if f.path in paths_with_any_line else f.line)
        for f in findings
        if f.rule.id == snippet.rule
    ]

    assert sorted(locations) == sorted(snippet.expected)


@pytest.mark.parametrize("rule", sorted({snippet.rule for snippet in SNIPPETS}))
@pytest.mark.parametrize("has_findings", [True, False])
def test_every_language_has_a_positive_and_a_negative_case(rule, has_findings):
    snippets = [s for s in SNIPPETS if s.rule == rule and bool(s.expected) == has_findings]
    languages = set(REGISTRY.languages.values())
    if rule in ("test-removed", "test-weakened"):
        languages = {entry for entry in languages if entry.test_syntax.collected_path != NEVER}
    elif rule in ("api-break", "broken-reference", "dead-code"):
        languages = {entry for entry in languages if entry.api}

    assert {REGISTRY.get_language(path) for s in snippets for path in s.after} >= languages
