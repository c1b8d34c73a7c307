"""A run of some of the tests is not held to the project's coverage threshold."""

import pytest

from gate.execution.coverage_threshold import fails_only_on_coverage
from gate.model import runs
from tests.support.evidence import get_counts
from tests.support.project import summarize_findings
from tests.support.running import needs

FILES = {
    ".gitignore": "__pycache__\n.coverage\n",
    "a.py": "def get_a():\n    return 1\n",
    "b.py": "def get_b():\n    return 2\n",
    "test_a.py": "from a import get_a\n\n\ndef test_a():\n    assert get_a() == 1\n",
    "test_b.py": "from b import get_b\n\n\ndef test_b():\n    assert get_b() == 2\n",
}
NEW_FUNCTION = {"a.py": "\n\ndef get_c():\n    return 3\n"}
NEW_ASSERTION = [
    ["test_a.py", "import get_a", "import get_a, get_c"],
    ["test_a.py", "== 1", "== 1\n    assert get_c() == 3"],
]


def check_without_mutants(project, command):
    return project.check(
        policy={"toolchain": {"test": command}, "test_evidence": {"mutation": False}}
    )


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("python -m pytest -p pytest_cov --cov=. --cov-fail-under=100 && true", {}),
        ("python -m pytest -p pytest_cov --cov=. --cov-fail-under=100", {"conftest.py": "A = 1\n"}),
        ("python -m coverage run --source=. -m pytest && coverage report --fail-under=100", {}),
        ("python -m pytest -p pytest_cov --cov=. && coverage report", {}),
        ("python -m pytest >{{outside}}/log && grep -q '2 passed' {{outside}}/log", {}),
    ],
)
def test_edited_test_passes_under_a_threshold(project, command, files):
    project.start(FILES).commit(files, append=NEW_FUNCTION, edit=NEW_ASSERTION)

    result = check_without_mutants(project, project.expand_placeholders(command))

    assert summarize_findings(result) == []


def test_selection_does_not_fail_a_test_that_pauses_coverage(project):
    project.start(FILES | {"test_a.py": FILES["test_a.py"].replace("_a():", "_a(no_cover):")})
    project.commit(append=NEW_FUNCTION, edit=NEW_ASSERTION)

    result = project.check(policy={"toolchain": {"test": "python -m pytest -p pytest_cov --cov=."}})

    assert get_counts(result) == {"get_c": "1/1 run, 1/1 detected"}


def test_message_of_an_earlier_step_does_not_excuse_the_last_one(project):
    script = "echo 'coverage is below 90'; python -m pytest && cmp a.p? tests/expected.txt"
    project.start(FILES | {"tests/expected.txt": FILES["a.py"]})
    project.commit(append={"a.py": "A = 1\n", "tests/expected.txt": "A = 1\n"})

    assert check_without_mutants(project, script)["verdict"] == "borderline"


@pytest.mark.parametrize(
    ("expected_name", "findings"), [("a.py", []), ("tests/expected.txt", ["expectation-changed"])]
)
def test_threshold_does_not_hide_a_later_failure_of_a_launcher(project, expected_name, findings):
    launcher = f"""from os import system
tests = system("python -m pytest -p pytest_cov --cov=a --cov=b --cov-fail-under=100")
exit(bool(tests | system("coverage report --fail-under=100") | system("cmp a.py {expected_name}")))
"""
    project.start(FILES | {"launch.py": launcher, "tests/expected.txt": FILES["a.py"]})
    expected = {"tests/expected.txt": NEW_FUNCTION["a.py"]}
    project.commit(append=NEW_FUNCTION | expected, edit=NEW_ASSERTION)

    result = check_without_mutants(project, "python launch.py")

    assert [finding.split()[0] for finding in summarize_findings(result)] == findings


@needs("node")
@pytest.mark.parametrize("data", [{}, {"test/data.json": "1"}], ids=["selection", "all tests"])
def test_edited_test_passes_under_the_threshold_of_node(project, data):
    header = 'const { equal } = require("assert");\nconst { test } = require("node:test");\n'
    files = {
        "lib.js": "exports.getA = () => 1;\nexports.getB = () => 2;\n",
        "a.test.js": f'{header}test("a", () => equal(require("./lib").getA(), 1));\n',
        "b.test.js": f'{header}test("b", () => equal(require("./lib").getB(), 2));\n',
    }
    new_assertion = ["a.test.js", ".getA(), 1)", '.getA(), require("./lib").getC())']
    project.start(files).commit(
        data, append={"lib.js": "exports.getC = () => 1;\n"}, edit=[new_assertion]
    )
    command = "node --test --experimental-test-coverage --test-coverage-functions=100"

    result = check_without_mutants(project, command)

    assert summarize_findings(result) == []
    assert "crashed" not in str(result["notices"])


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("ERROR: Coverage for lines (64.29%) does not meet global threshold (90%)", True),
        ('Jest: "global" coverage threshold for lines (90%) not met: 50%', True),
        ("Line coverage (80.00%) is below the expected minimum coverage (90.00%).", True),
        ("coverage: 80.0% of statements\nSegmentation fault", False),
    ],
)
def test_threshold_messages(output, expected):
    run = runs.Run(1, tests=(runs.TestResult("a", "b", "passed"),))

    assert fails_only_on_coverage(run, output) is expected


def test_threshold_does_not_excuse_steps_that_did_not_run():
    run = runs.Run(1, tests=(), is_partial=True)

    assert not fails_only_on_coverage(run, "Coverage failure: total of 5 is less than fail-under=9")
