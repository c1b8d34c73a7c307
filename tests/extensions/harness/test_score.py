"""The Harness Score formula, and cases in which a naive score would be misleading."""

import json
import subprocess
import sys

import pytest

from gate.reporters import render_result
from gate.reporters.labels import format_harness_score
from gate.scoring.deltas import calculate_deltas
from tests.support.declared import check_declarations, get_gaps
from tests.support.model import ModelServer, create_review
from tests.support.project import summarize_findings

TYPE_ERROR = "src/a.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'."


def create_task(*criteria, **fields):
    return {"task_goal": "Log in", "acceptance_criteria": list(criteria), **fields}


def create_exists_criterion(path):
    return {"description": f"There is {path}", "verify": {"exists": path}}


@pytest.fixture
def changed_project(project):
    return project.start({"old.py": "oldName = 1\n"}).commit({"a.py": "refreshToken = 1\n"})


def test_weights_all_four_parts(changed_project):
    task = create_task(
        create_exists_criterion("a.py"),
        "Keeps `refreshToken`",
        files=["a.py", "b.py", "c.py", "d.py"],
    )
    with ModelServer(create_review("needs-changes")) as server:
        policy = {**server.create_policy(), "toolchain": {"build": "true"}}
        harness = changed_project.check(task=task, policy=policy)["harness"]

    del harness["opinion"]
    # 0.30 * 75 + 0.25 * 25 + 0.20 * 100 + 0.25 * 60 = 63.75
    assert harness == {
        "score": 63.8,
        "compliance": 75,
        "coverage": 25,
        "compile": 100,
        "review": 60,
    }


def test_unmeasured_parts_are_null_and_the_review_is_not_imported(changed_project):
    script = "import sys; from gate.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "check", "--no-run", "--format", "json"]
    output = subprocess.check_output(command, cwd=changed_project.root, text=True)
    result, _, modules = output.rstrip().rpartition("\n")

    assert set(json.loads(result)["harness"].values()) == {None}
    assert not {"requests", "gate.extensions.harness.review"} & set(modules.split())


@pytest.mark.parametrize(
    ("criterion", "credit"),
    [
        ("Returns refreshToken and `expires_in`", 50),
        ("登录后返回refreshToken字段", 50),
        ("Returns refreshToken and accessToken", 0),
        ("Returns onlyInComment", 0),
        ("Returns onlyInDocstring", 0),
        ("Returns onlyInTest", 0),
        ("Returns onlyInRubyComment", 0),
        ("Returns oldName", 0),
        ("Returns a token", 0),
    ],
)
def test_half_credit_for_an_unverified_criterion(changed_project, criterion, credit):
    changed_project.write(
        {
            "old.py": 'oldName = 1\n"""é onlyInDocstring"""\nexpires_in = token  # onlyInComment\n',
            "b.rb": "x = 1 # onlyInRubyComment\n",
            "tests/test_a.py": "onlyInTest = 1\n",
        }
    )

    assert (
        changed_project.check("--no-run", task=create_task(criterion))["harness"]["compliance"]
        == credit
    )


def test_a_failed_build_caps_the_score(changed_project):
    result = changed_project.check(
        task=create_task(create_exists_criterion("a.py")), policy={"toolchain": {"build": "false"}}
    )

    assert (result["harness"]["compile"], result["harness"]["score"]) == (0, 49)


def test_matching_file_names_do_not_count_as_coverage(project):
    files = {"src/api/x.ts": "export const x = 1", "src/models/order-refund.ts": "export {}"}

    result = check_declarations(project, files, ["GET /orders"], {"Order": "id", "Refund": "id"})

    assert result["harness"]["coverage"] == 0
    assert set(get_gaps(result)) == {"GET /orders", "Order", "Refund"}


def test_coverage_is_independent_of_the_directory_layout(project):
    files = {
        "app/routers/a.py": "@app.get('/orders')\ndef orders(): return db.all()",
        "b.py": "class Order:\n    id: int",
    }

    result = check_declarations(project, files, ["GET /orders"], {"Order": "id"})

    assert result["harness"]["coverage"] == 100


@pytest.mark.parametrize("output", [TYPE_ERROR, "Something broke"])
def test_a_failed_type_check_scores_0_for_any_output(project, output):
    project.start({"errors": "", "src/a.ts": ""}).commit({"errors": output + "\n"})

    result = project.check(policy={"toolchain": {"typecheck": "! grep . errors"}})

    assert result["harness"]["compile"] == 0


def test_ignores_type_errors_that_exist_on_the_base(project):
    project.start({"errors": TYPE_ERROR + "\n", "src/a.ts": ""}).commit({"b.ts": "export {}\n"})

    result = project.check(policy={"toolchain": {"typecheck": "! grep . errors"}})

    assert result["harness"]["compile"] == 100


def test_review_and_compliance_are_independent(changed_project):
    with ModelServer(create_review(), create_review("fail")) as server:
        harness = changed_project.check(
            "--no-run",
            task=create_task(create_exists_criterion("a.py")),
            policy=server.create_policy(),
        )["harness"]

    assert (harness["compliance"], harness["review"]) == (100, 33.3)


def test_missing_evidence_scores_0(changed_project):
    def get_harness(criterion, *arguments, build="true"):
        policy = {"toolchain": {"build": build}}
        return changed_project.check(*arguments, task=create_task(criterion), policy=policy)[
            "harness"
        ]

    assert get_harness(create_exists_criterion("gone.py"))["score"] == 40
    assert get_harness("Nobody can tell")["score"] == 40
    assert get_harness("Nobody can tell", "--no-run")["score"] == 0
    assert (
        get_harness(create_exists_criterion("a.py"), build={"run": "sleep 9", "timeout": 1})[
            "score"
        ]
        == 49
    )


def test_rejects_a_numeric_score_from_the_model(changed_project):
    with ModelServer({**create_review(), "score": 850}) as server:
        assert (
            changed_project.check("--no-run", policy=server.create_policy())["harness"]["score"]
            is None
        )


def test_reports_unresolved_imports_but_not_js_extensions_of_ts_files(project):
    project.start({"package.json": "{}", "b.ts": "export abstract class B {}\n"})
    project.write({"a.ts": "import { B } from './b.js'\nimport 'invented'\nrequire('./gone')\n"})

    findings = summarize_findings(project.check("--no-run"), "phantom-import")

    assert findings == ["phantom-import a.ts:2", "phantom-import a.ts:3"]


def test_prompt_hash_depends_only_on_the_task_and_the_prompt(changed_project):
    def get_hash(status, goal="Log in", prompt=b"Be brief.\n"):
        (changed_project.temp_directory / "prompt").write_bytes(prompt)
        task = {"task_goal": goal, "subtasks": [{"id": "a", "status": status}]}
        result = changed_project.check(
            "--no-run", "--prompt", changed_project.temp_directory / "prompt", task=task
        )
        return result["run"]["prompt_hash"]

    first_hash = get_hash("pending")

    assert first_hash == get_hash("completed", prompt=b"\xef\xbb\xbfBe brief.\r\n")
    assert (
        len({first_hash, get_hash("pending", goal="Log out"), get_hash("pending", prompt=b"Go.")})
        == 3
    )


def test_a_baseline_gives_deltas(changed_project):
    task = create_task(create_exists_criterion("a.py"), create_exists_criterion("b.py"))
    changed_project.check("--no-run", "--out", changed_project.temp_directory / "first", task=task)
    changed_project.write({"b.py": "b = 1\n"})

    run = changed_project.check(
        "--no-run", "--baseline", changed_project.temp_directory / "first", task=task
    )["run"]
    invalid_process = changed_project.run_check(
        "--baseline", changed_project.temp_directory / "task.yml"
    )

    assert [run["deltas"][name] for name in ("harness", "compliance", "scope")] == [51, 50, 0]
    assert (invalid_process.exit_code, "is not a result" in invalid_process.stderr) == (2, True)


SPEC = {
    "specs/001-a/spec.md": "# A\n- **FR-001**: One\n- **FR-002**: Two\n",
    "specs/001-a/tasks.md": "- [ ] T1 FR-001\n- [ ] T2 FR-002\n",
}


def test_prompt_hash_ignores_checkboxes_and_the_description(project):
    def get_hash(item, description):
        checklist = SPEC["specs/001-a/tasks.md"].replace(f"[ ] {item}", f"[x] {item}")
        project.write({"specs/001-a/tasks.md": checklist, "a.py": "a = 1\n"})
        return project.check("--no-run", description=description)["run"]["prompt_hash"]

    project.start(SPEC)

    assert get_hash("T1", "") == get_hash("T2", "## Out of scope\n- docs/") is not None


def test_an_idle_or_invalid_task_has_zero_compliance(project):
    project.start(SPEC).commit({"a.py": "a = 1\n"})

    for description in ("Implements 001-a.", "```gate\ntask_goal: [\n```"):
        result = project.check(description=description, policy={"toolchain": {"build": "true"}})
        assert (result["harness"]["compliance"], result["harness"]["score"]) == (0, 40)


def test_summary_lists_unmeasured_parts():
    parts = {"compliance": 100.0, "coverage": None, "compile": None, "review": None}
    partial = {"task": True, "harness": {"score": 100.0, **parts}}
    complete = {"task": True, "harness": dict.fromkeys(("score", *parts), 60.5)}

    assert format_harness_score(partial) == (
        "100 / 100 on 1 of 4 parts (compliance 100; not measured: coverage, compile, review)"
    )
    assert format_harness_score(complete) == (
        "60.5 / 100 (compliance 60.5, coverage 60.5, compile 60.5, review 60.5)"
    )


@pytest.mark.parametrize(("level", "expected"), [("block", 49), ("review", 100)])
def test_a_release_blocker_caps_the_score(changed_project, level, expected):
    policy = {"boundary": {"out_of_scope": ["a.py"]}, "rules": {"out-of-scope": level}}

    result = changed_project.check(
        "--no-run", task=create_task(create_exists_criterion("a.py")), policy=policy
    )

    assert (result["harness"]["compliance"], result["harness"]["score"]) == (100, expected)
    assert ("A release blocker caps it at 49." in format_harness_score(result)) == (
        level == "block"
    )


def test_a_failed_review_gives_no_score_no_delta_and_no_point_in_the_trend(changed_project):
    task, runs = (
        create_task(create_exists_criterion("a.py")),
        changed_project.temp_directory / "runs",
    )
    with ModelServer(create_review("fail")) as server:
        changed_project.check(
            "--no-run", "--out", runs / "a", task=task, policy=server.create_policy()
        )
    with ModelServer((403, "<img src=x>")) as server:
        arguments = ("--no-run", "--out", runs / "b", "--baseline", runs / "a")
        result = changed_project.check(
            *arguments, task=task, policy=server.create_policy(model="other")
        )

    assert (result["harness"]["score"], result["harness"]["compliance"]) == (None, 100)
    assert "harness" not in result["run"]["deltas"]
    for output_format in ("text", "markdown"):
        assert "not measured. The review failed." in render_result(result, output_format)
    assert "403. <img" not in render_result(result, "markdown")
    [group] = json.loads(changed_project.run_gate("trend", runs, "--json").stdout)["groups"]
    assert (group["runs"], group["scored"], group["mean"]) == (2, 1, 54.5)
    assert "The review failed in 1 run" in changed_project.run_gate("trend", runs).stdout


def test_scores_of_different_parts_have_no_delta():
    fewer_parts, more_parts = (
        {"harness": 0, "compliance": 0},
        {"harness": 40, "compliance": 0, "compile": 100},
    )

    assert (
        calculate_deltas(fewer_parts, more_parts)
        == calculate_deltas(more_parts, fewer_parts)
        == {"compliance": 0}
    )
