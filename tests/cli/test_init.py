import json

import pytest
import yaml

from gate.support import documents
from tests.support.project import summarize_findings
from tests.support.workflows import GATE_WORKFLOW, render_workflows_for


def list_actions(text):
    steps = yaml.safe_load(text)["jobs"]["gate"]["steps"]
    return [step["uses"].partition("@")[0] for step in steps if "uses" in step]


def test_generated_policy_blocks_a_failing_change(project):
    project.start({"Makefile": "test:\n\ttouch ran; grep -q good state.sh\n", "state.sh": "good\n"})
    project.run_shell("git checkout -q main")
    process = project.run_gate("init")
    assert process.exit_code == 0
    assert "test make test from Makefile ok" in " ".join(process.stdout.split())
    assert not (project.root / "ran").exists()
    project.commit().run_shell("git checkout -q -B pr")
    result = project.commit({"state.sh": "bad\n"}).check()
    assert (result["policy"]["source"], result["verdict"]) == (".gate.yml", "fail")


def test_policy_that_fails_every_change_is_not_recommended(project):
    process = project.start({"Makefile": "test:\n\t@echo no database; exit 3\n"}).run_gate("init")
    assert process.exit_code == 1
    assert "FAILED: exit code 2 | no database" in " ".join(process.stdout.split())
    assert "In .gate.yml, fix or remove `make test`." in process.stdout
    assert "Commit these files" not in process.stdout

    project.write({".gate.yml": "toolchain: {test: echo fixed}\n"})
    process = project.run_gate("init")
    assert (process.exit_code, "Commit these files" in process.stdout) == (0, True)


@pytest.mark.parametrize(
    ("toolchain", "exit_code", "message"),
    [
        ("lint: 'echo a.sh:1: old; false'", 0, "1 existing finding; only new ones will count"),
        ("lint: '(echo a.sh:1: old; false) && true'", 1, "it stops at an existing failure"),
        ("lint: absent-linter", 1, "`absent-linter` is not installed. Install it in `setup`"),
        ("test: PATH=/absent go test", 0, "not tried: `go` is not installed on this machine"),
        ("build: 'false', test: 'true'", 1, "not tried: it needs an earlier command"),
    ],
)
def test_exit_code_says_whether_a_change_can_pass(project, toolchain, exit_code, message):
    project.start({".gate.yml": f"toolchain: {{{toolchain}}}\n", "a.sh": "true\n"})
    process = project.run_gate("init")
    assert (process.exit_code, message in process.stdout) == (exit_code, True), process.stdout


def test_overwrites_files_only_with_force(shop):
    shop.write({GATE_WORKFLOW: "mine\n"})
    policy = (shop.root / ".gate.yml").read_text()
    assert f"Kept {GATE_WORKFLOW}" in shop.run_gate("init", "--no-run").stdout
    assert [(shop.root / name).read_text() for name in (GATE_WORKFLOW, ".gate.yml")] == [
        "mine\n",
        policy,
    ]
    shop.run_gate("init", "--no-run", "--force")
    assert "OWNER/scoregate" in list_actions((shop.root / GATE_WORKFLOW).read_text())
    assert ".venv/bin/python -m pip install" in (shop.root / ".gate.yml").read_text()


@pytest.mark.parametrize("options", [[], ["--force"]])
@pytest.mark.parametrize(
    "files", [{"pyproject.toml": "[tool.gate]\nrequire_task = true\n"}, {".gate.yaml": "{}\n"}]
)
def test_policy_in_another_file_is_not_shadowed(project, files, options):
    assert project.start(files).run_gate("init", *options).exit_code == 0
    assert not (project.root / ".gate.yml").exists()
    assert project.run_shell("git status --porcelain pyproject.toml") == ""


@pytest.mark.parametrize(
    "files", [{}, {"web/package.json": json.dumps({"scripts": {"test": "node --test"}})}]
)
def test_generated_policy_and_its_commented_options_are_valid(project, files):
    project.start(files).run_gate("init", "--no-run")
    head, _, options = (project.root / ".gate.yml").read_text().partition("\n\n")
    assert ("cwd: web" in head) == bool(files)
    project.write({".gate.yml": head + f"\n{options}".replace("\n# ", "\n")})
    assert project.check("--no-run", "--policy", ".gate.yml")["policy"]["borderline"] == "approve"


@pytest.mark.parametrize(
    ("script", "root_files", "expected"),
    [
        ("python -m pytest", [], ["OWNER/scoregate"]),
        ("uv run pytest", [".python-version"], ["actions/setup-python", "OWNER/scoregate/runner"]),
        ("pnpm test", [], ["actions/setup-node", "OWNER/scoregate/runner"]),
        ("go test ./...", ["go.mod"], ["actions/setup-go", "OWNER/scoregate/runner"]),
        ("./mvnw -B test", [], ["actions/setup-java", "OWNER/scoregate/runner"]),
        ("cargo test && pytest", [], ["actions/setup-python", "OWNER/scoregate/runner"]),
    ],
)
def test_action_and_setup_steps_match_the_toolchain(script, root_files, expected):
    actions = list_actions(
        render_workflows_for(script, dict.fromkeys(root_files, ""))[GATE_WORKFLOW]
    )
    assert [name for name in actions if "setup" in name or "scoregate" in name] == expected


@pytest.mark.parametrize(
    ("line", "version"),
    [
        ('requires-python = ">=3.9, <3.12"', "3.11"),
        ('requires-python = "==3.11.*"', "3.11"),
        ('requires-python = "~=3.11.0"', "3.11"),
        ('python = "~3.11"', "3.11"),
        ('requires-python = ">=3.9, <3.15"', "3.14"),
        ('requires-python = ">=3.15"', None),
        ('requires-python = ">=3.9,<4"', None),
        ('requires-python = "~=3.9"', None),
    ],
)
def test_python_that_the_image_lacks_selects_setup_python(line, version):
    text = render_workflows_for("pytest", {"pyproject.toml": f"[project]\n{line}\n"})[GATE_WORKFLOW]
    assert (f'python-version: "{version}"' in text) is bool(version)
    assert ("OWNER/scoregate" in list_actions(text)) is not bool(version)


def test_jobs_with_write_permission_run_no_pr_code():
    files = render_workflows_for("npm test")
    jobs = [job for text in files.values() for job in yaml.safe_load(text)["jobs"].values()]
    writers = [job for job in jobs if "write" in job.get("permissions", {}).values()]
    assert len(writers) == 2
    for step in (step for job in writers for step in job["steps"]):
        assert "download-artifact" in step["uses"] or step["with"]["mode"] in ("publish", "recheck")


def test_edited_description_and_merge_queue_trigger_the_gate():
    workflow = render_workflows_for("pytest")[GATE_WORKFLOW]
    events = documents.parse_document(workflow.encode(), GATE_WORKFLOW)["on"]
    assert {"synchronize", "edited"} <= set(events["pull_request"]["types"])
    assert "merge_group" in events


def test_action_option_names_the_action_and_its_workflow_stays_protected(shop):
    output = shop.run_gate("init", "--no-run", "--action", "acme/quality@release/2").stdout
    workflows = "".join(file.read_text() for file in shop.root.glob(".github/workflows/*"))
    assert "OWNER" not in workflows + output
    assert "uses: acme/quality@release/2" in workflows
    assert "uses: acme/quality/runner@release/2" in workflows
    assert "has the ref `release/2`. If it is private, share it" in output
    assert f"policy-changed {GATE_WORKFLOW}:1" in summarize_findings(shop.check("--no-run"))


@pytest.mark.parametrize("action", ["acme/quality", "quality@v1", "acme/quality@v1\nrun: x"])
def test_invalid_action_writes_nothing(project, action):
    process = project.start().run_gate("init", "--action", action)
    assert (process.exit_code, "OWNER/REPO@REF" in process.stderr) == (2, True)
    assert project.run_shell("git status --porcelain") == ""


def test_single_job_checks_and_comments(shop):
    shop.run_gate("init", "--no-run", "--single-job")
    (workflow,) = shop.root.glob(".github/workflows/*")
    (job,) = yaml.safe_load(workflow.read_text())["jobs"].values()
    assert job["permissions"]["pull-requests"] == "write"
    assert job["steps"][-1] == {"uses": "OWNER/scoregate@v1"}
