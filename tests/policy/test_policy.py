import pytest

from gate.model.policy import Command
from gate.policy.parse import parse_policy
from gate.rules import RULES_BY_ID
from gate.support.errors import GateError
from tests.support.project import summarize_findings

README_OUT_OF_SCOPE = "boundary: {out_of_scope: [README.md]}\n"


def parse_yaml_policy(text):
    return parse_policy(text.encode(), ".gate.yml", RULES_BY_ID)


def test_stage_accepts_string_mapping_or_list():
    text = "toolchain: {test: {report: r.xml}, lint: [a, {run: b, cwd: ./web/, paths: web/}]}"
    assert parse_yaml_policy(text).toolchain == (
        Command("lint", "a"),
        Command("lint", "b", "web", paths=("web/",)),
        Command("test", None, report=("r.xml",)),
    )


def test_boolean_accepts_yes_and_off():
    parsed = parse_yaml_policy("require_task: Yes\nself_waive: off")
    assert (parsed.require_task, parsed.self_waive) == (True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("toolchain: {tests: x}", "toolchain: unknown key `tests`. Did you mean `test`?"),
        ("toolchain: {test: {run: x, timout: 3}}", "Did you mean `timeout`?"),
        ("toolchain: {test: {cwd: web}}", "Give `run`, `report` or `coverage`"),
        ("toolchain: {test: {run: x, cwd: ../up}}", "inside the repository"),
        ("toolchain: {build: {report: x}}", "`run` is required"),
        ("rules: {out-of-scop: off}", "Did you mean `out-of-scope`?"),
        ("rules: {out-of-scope: warning}", "Did you mean `warn`?"),
        ("weights: {stile: 0.1}", "Did you mean `style`?"),
        ("weights: {style: .nan}", "weights.style"),
        ("thresholds: {pass: 5}", "`fail` (6.0) is above `pass` (5)"),
        ("thresholds: {pass: '9'}", "Remove the quotes"),
        ("require_task: maybe", "expected true or false"),
        ("custom_rules: [{id: x, message: m, regex: '('}]", "the regex of `x`"),
        ("[a, b]", "expected a mapping"),
    ],
)
def test_error_describes_invalid_setting(text, message):
    with pytest.raises(GateError, match=r"^\.gate\.yml: ") as error:
        parse_yaml_policy(text)
    assert message in str(error.value)


def test_loads_policy_from_base_tip(project):
    project.start({"README.md": "a\n"}).commit({"README.md": "b\n"}).run_shell(
        "git checkout -q main"
    )
    project.commit({".gate.yml": README_OUT_OF_SCOPE}).run_shell("git checkout -q pr")
    assert summarize_findings(project.check()) == ["out-of-scope README.md:1"]


def test_added_policy_applies_only_with_policy_option(project):
    project.start({"README.md": "a\n"}).write(
        {"README.md": "b\n", ".gate.yml": README_OUT_OF_SCOPE}
    )
    result = project.check()
    assert summarize_findings(result) == ["policy-changed .gate.yml:1"]
    assert "--policy .gate.yml" in result["notices"][0]
    assert project.check("--policy", ".gate.yml")["verdict"] == "fail"


def test_invalid_policy_allows_only_its_fix(project):
    project.start({".gate.yml": "boundry: {}\n"}).commit({".gate.yml": README_OUT_OF_SCOPE})
    assert project.check()["verdict"] == "borderline"
    assert project.commit({"README.md": "a\n"}).run_check().exit_code == 2


def test_unrelated_pyproject_edit_is_not_policy_change(project):
    text = '[project]\nversion = "1"\n\n[tool.gate]\nself_waive = false\n'
    project.start({"pyproject.toml": text}).commit({"pyproject.toml": text.replace("1", "2")})
    assert not summarize_findings(project.check(), "policy-changed")
    project.commit({"pyproject.toml": text.replace("false", "true")})
    assert summarize_findings(project.check(), "policy-changed")


def test_require_task_needs_agreed_task_only_for_code(project):
    project.start({".gate.yml": "require_task: true\n"}).commit({"README.md": "a\n"})
    assert not summarize_findings(project.check())
    project.commit({"a.py": "A = 1\n", "task.yml": "task_goal: Anything\n"})
    assert summarize_findings(project.check("--task", "task.yml"), "task-missing")
    assert not summarize_findings(project.check(task={"task_goal": "Add A"}), "task-missing")
