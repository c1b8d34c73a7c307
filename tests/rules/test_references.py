"""The levels and the cost of the reference rules. `snippets/` has the cases of each language."""

import pytest

from gate.git.repository import Repository
from gate.model.findings import Level
from gate.model.request import CheckRequest
from gate.model.task import Task
from gate.pipeline import run_check
from tests.support.memory import list_findings

LIBRARY = {"pyproject.toml": "[project]\n", "shop/__init__.py": "def total():\n    return 1\n"}


@pytest.mark.parametrize(
    ("task_type", "level"), [("feature", Level.WARN), ("refactor", Level.REVIEW)]
)
def test_api_break_requires_review_only_in_a_refactor(task_type, level):
    task = Task(source="task.yml", goal="Simplify the cart", type=task_type)

    [finding] = list_findings("api-break", LIBRARY, LIBRARY | {"shop/__init__.py": ""}, task=task)

    assert finding.level == level


@pytest.mark.parametrize(
    ("path", "text", "level"),
    [
        ("README.md", "Run bin/setup.sh.", Level.WARN),
        ("all.sh", "# Runs bin/setup.sh", Level.WARN),
        ("all.sh", "sh bin/setup.sh", Level.REVIEW),
        ("main.py", "run('bin/setup.sh')", Level.REVIEW),
    ],
)
def test_broken_reference_requires_review_only_in_code(path, text, level):
    [finding] = list_findings(
        "broken-reference", {path: text, "bin/setup.sh": "true"}, {path: text}
    )

    assert finding.level == level


@pytest.mark.parametrize(
    ("files", "search_count"),
    [
        ({"a.py": "def total():\n    return 2\n"}, 0),
        ({"b.py": "def _add():\n    return 1\n", "c.py": "from b import _add\n"}, 0),
        ({"a.py": "import gone\ndef _unused():\n    return 1\n", "setup.sh": None}, 1),
    ],
)
def test_searches_the_tree_at_most_once(project, monkeypatch, files, search_count):
    project.start({"a.py": "def total():\n    return 1\n", "setup.sh": "true\n"}).commit(files)
    commands, run = [], Repository.run

    def record_command(repository, *args, **options):
        commands.append(args[0])
        return run(repository, *args, **options)

    monkeypatch.setattr(Repository, "run", record_command)

    run_check(CheckRequest(directory=project.root, base="main", head="HEAD", skip_reason="test"))

    assert commands.count("grep") == search_count


def test_ignores_a_path_relative_to_the_working_directory_of_a_program():
    program = {"src/main.rs": 'const HOOK: &str = "./hooks/setup.sh";\n'}

    assert not list_findings("broken-reference", program | {"hooks/setup.sh": "true"}, program)


def test_a_removed_path_that_new_code_quotes_has_another_meaning():
    user = {"restore.py": 'run(archive / "bin/setup.sh")\n'}
    packer = {"pack.py": 'ARCHIVE_NAMES = {"bin/setup.sh": "tools/setup.sh"}\n'}

    assert not list_findings("broken-reference", user | {"bin/setup.sh": "true"}, user | packer)


@pytest.mark.parametrize("count", [300, 301])
def test_result_names_a_limit_that_left_candidates_unexamined(project, count):
    source = "".join(f"def get_{number}():\n    return 1\n" for number in range(count))
    result = project.start({"a.py": source}).commit({"a.py": ""}).check("--no-run")

    notice = "`broken-reference` examined only the first 300 removed definitions."
    assert result["notices"] == [notice] * (count > 300)
