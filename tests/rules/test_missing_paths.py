"""`broken-reference` in workflows and in moved files."""

import pytest

from gate.model.findings import Level
from tests.support.memory import list_findings

WORKFLOW = ".github/workflows/ci.yml"
ACTION = {"actions/setup/action.yml": "runs: {}\n"}
USE = "uses: ./actions/setup"


def create_workflow(*steps, on="push"):
    step_list = "".join(f"      - {step}\n" for step in steps)
    return {WORKFLOW: f"on: {on}\njobs:\n  test:\n    steps:\n{step_list}"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, create_workflow("uses: actions/checkout@v6", USE, USE)),
        (ACTION | create_workflow(USE), create_workflow(USE)),
        ({}, {WORKFLOW: "jobs:\n  test:\n    uses: ./.github/workflows/test.yml\n"}),
    ],
)
def test_reports_a_missing_local_action_or_workflow(before, after):
    [finding] = list_findings("broken-reference", before, after)

    assert (finding.path, finding.level) == (WORKFLOW, Level.REVIEW)
    assert finding.message.endswith("which is not in the repository.")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, ACTION | create_workflow(USE)),
        (create_workflow(USE), create_workflow(USE, "run: make")),
        ({}, create_workflow("{uses: actions/checkout@v6, with: {path: actions}}", USE)),
        ({}, create_workflow("run: cp -r ../tools actions", USE)),
        ({}, create_workflow(USE, on="workflow_call")),
    ],
)
def test_ignores_an_action_that_exists_was_missing_or_can_be_created(before, after):
    assert not list_findings("broken-reference", before, after)


def test_reports_the_paths_that_a_move_redirects(project):
    broken_lines = {
        "root.py": "root = Path(__file__).resolve().parent.parent",
        "data.py": 'data = Path(__file__).parents[1] / "data" / "rates.csv"',
        "data.js": 'const data = path.join(__dirname, "..", "data");',
        "data.mjs": 'const data = new URL("../data/rates.csv", import.meta.url);',
        "data.rb": 'data = File.expand_path("../data", __dir__)',
        "data.php": "<?php $data = __DIR__ . '/../data';",
        "root.sh": 'cd "$(dirname "$0")/.."',
    }
    intact_lines = {
        "own.py": "directory = Path(__file__).parent",
        "sibling.py": 'sibling = Path(__file__).parent / "own.py"',
        "output.js": 'const output = path.join(__dirname, "../output");',
    }
    lines = broken_lines | intact_lines
    files = {f"tools/{name}": f"{line}\n" for name, line in lines.items()}
    project.start(files | {"data/rates.csv": "1\n"})
    project.commit(dict.fromkeys(files) | {f"src/{path}": text for path, text in files.items()})

    findings = project.check("--no-run")["findings"]

    messages = {f["path"]: f["message"] for f in findings if f["rule"] == "broken-reference"}
    assert messages.keys() == {f"src/tools/{name}" for name in broken_lines}
    assert messages["src/tools/data.js"].endswith("leads to `src/data`, not `data`.")
