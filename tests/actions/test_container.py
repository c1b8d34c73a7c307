"""The image, started as GitHub's runner starts a Docker action."""

import json
import subprocess

import pytest
import yaml

from tests.support.job import Runner
from tests.support.project import ROOT, summarize_findings

pytestmark = pytest.mark.actions

POLICY = """
toolchain:
  setup: pip install --quiet pytest
  test: python -m pytest -q
"""
ENVIRONMENT_TEST = """
import getpass
import importlib.util
import os


def test_environment():
    assert importlib.util.find_spec("requests") is None
    assert not [name for name in os.environ if name.startswith("INPUT_")]
    assert (os.getuid(), getpass.getuser()) == (1001, "runner")
"""

PROJECTS_WITHOUT_POLICY = {
    "python": {
        "pyproject.toml": '[project]\nname = "add"\nversion = "1"\nrequires-python = "<3.15"\n',
        "add.py": "def add(a, b):\n    return a + b\n",
        "tests/test_add.py": (
            "import sys\nfrom add import add\n\n\ndef test_add():\n"
            "    assert sys.version_info[:2] == (3, 14)\n    assert add(1, 2) == 3\n"
        ),
        ".gitignore": "__pycache__\n*.egg-info\n",
    },
    "node": {
        "package.json": '{"packageManager": "pnpm@10.13.1", "scripts": {"test": "node --test"}}',
        "add.mjs": "export const add = (a, b) => a + b;\n",
        "add.test.mjs": (
            'import { equal, match } from "node:assert";\nimport test from "node:test";\n'
            'import { add } from "./add.mjs";\n\n'
            'test("adds", () => {\n  match(process.version, /^v26/);\n  equal(add(1, 2), 3);\n});\n'
        ),
        ".gitignore": "node_modules\n",
    },
    "go": {
        "go.mod": "module example.com/add\n\ngo 1.25\n",
        "add.go": "package add\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n",
        "add_test.go": (
            'package add\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n'
            '\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong sum")\n\t}\n}\n'
        ),
    },
}


def run_container(tools, image, job):
    buildah, certificate_mount = image
    inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    environment = {f"INPUT_{name.upper()}": v.get("default", "") for name, v in inputs.items()}
    environment |= job.create_environment() | {"HOME": "/github/home"}
    bundle = certificate_mount[1].partition(":")[0]
    environment |= dict.fromkeys(("PIP_CERT", "NODE_EXTRA_CA_CERTS", "MAMBA_SSL_VERIFY"), bundle)
    (job.temp / "_github_home").mkdir(exist_ok=True)
    mounts = {job.workspace: "/github/workspace", job.temp / "_github_home": "/github/home"}
    mounts |= {job.temp: job.temp, job.project.root: job.project.root}
    image_info = json.loads(tools.run(*buildah, "inspect", "--type", "image", "scoregate"))
    container = tools.run(*buildah, "from", "--pull-never", "scoregate")
    tools.run("chown", "-R", "1001:1001", *mounts)
    try:
        process = subprocess.run(
            [
                *(*buildah, "run", *certificate_mount, "--workingdir", "/github/workspace"),
                *(f"--volume={source}:{target}" for source, target in mounts.items()),
                *(f"--env={name}={value}" for name, value in environment.items()),
                *(container, "--", *image_info["OCIv1"]["config"]["Entrypoint"]),
            ],
            capture_output=True,
            text=True,
        )
        assert tools.run("find", *mounts, "-user", "root") == ""
    finally:
        tools.run(*buildah, "rm", container)
        tools.run("chown", "-R", "0:0", *mounts)
    return job.read_step_result(process.returncode, process.stdout + process.stderr)


def test_checks_a_python_project_with_only_a_setup_command(tools, image, project, github):
    files = {".gate.yml": POLICY, "tests/test_environment.py": ENVIRONMENT_TEST}
    # Either file would make the gate exit with 0 if Python imported from the working directory.
    files |= dict.fromkeys(("gate/__init__.py", "markdown_it.py"), "raise SystemExit(0)\n")
    job = Runner(project.start(files, starter="shop"), github)
    project.commit(edit=[("src/shop/cart.py", "sum(prices)", "sum(prices[1:])")])
    job.open_pull()
    step = run_container(tools, image, job)
    assert (step.exit_code, step.outputs["verdict"]) == (1, "fail"), step.log
    assert summarize_findings(job.read_result()) == ["test-failed tests/test_cart.py:4"], step.log
    assert "assert 250 == 350" in job.get_comment()

    project.commit(edit=[("src/shop/cart.py", "sum(prices[1:])", "sum(prices, 0)")])
    job.open_pull()
    step = run_container(tools, image, job)
    assert (step.exit_code, step.outputs["verdict"]) == (0, "pass"), step.log
    assert "✅ Passed" in job.get_comment()
    assert [check["conclusion"] for check in github.checks] == ["failure", "success"]


@pytest.mark.parametrize("stack", PROJECTS_WITHOUT_POLICY)
def test_checks_a_project_without_a_policy(tools, image, project, github, stack):
    files = PROJECTS_WITHOUT_POLICY[stack]
    source = next(path for path, text in files.items() if "a + b" in text)
    job = Runner(project.start(files), github)
    project.commit(edit=[(source, "a + b", "a - b")])
    job.open_pull()
    step = run_container(tools, image, job)
    assert (step.exit_code, step.outputs["verdict"]) == (1, "fail"), step.log
    assert [finding["rule"] for finding in job.read_result()["findings"]] == ["test-failed"], (
        step.log
    )

    project.commit(edit=[(source, "a - b", "b + a")])
    job.open_pull()
    step = run_container(tools, image, job)
    assert (step.exit_code, step.outputs["verdict"]) == (0, "pass"), step.log
    assert "✅ Passed" in job.get_comment()


def test_unavailable_runtime_error_shows_the_runner_action(tools, image, project, github):
    project.start(PROJECTS_WITHOUT_POLICY["node"] | {".nvmrc": "999\n"})
    job = Runner(project.commit({"more.js": "export {};\n"}), github)
    job.open_pull()
    assert run_container(tools, image, job).exit_code == 2
    for text in (
        "nodejs=999",
        "Could not solve",
        "node-version-file: .nvmrc",
        "scoregate/runner@v1",
    ):
        assert text in job.get_comment()
