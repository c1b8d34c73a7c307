"""A run of the base that loads the checkout's code, where inotify cannot watch that code."""

import ctypes
import os
import subprocess
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

from gate.ecosystems.python.sandbox import SANDBOX
from gate.execution.sandbox.checkout_reads import CheckoutReadDetector
from gate.model import runs
from gate.model.policy import Command
from gate.support.file_access import record_opened_files
from tests.support.memory import create_change

# Unlike the virtual environment's interpreter, this one has no packages.
PYTHON = os.path.realpath(sys.executable)


@pytest.fixture
def without_inotify(monkeypatch):
    monkeypatch.setattr("gate.support.file_access.sys", SimpleNamespace(platform="darwin"))


@pytest.mark.parametrize("function", ["inotify_init1", "inotify_add_watch"])
def test_exhausted_inotify_limit_is_reported(function, tmp_path, monkeypatch):
    functions = {"inotify_init1": lambda _flags: os.open(os.devnull, os.O_RDONLY)}
    libc = SimpleNamespace(**functions | {function: lambda *_arguments: -1})
    monkeypatch.setattr(ctypes, "CDLL", lambda _name: libc)
    (tmp_path / "a.py").touch()
    with record_opened_files({tmp_path / "a.py": "a.py"}) as opened_paths:
        assert opened_paths is None


@pytest.fixture
def detect_reads(without_inotify, tmp_path):
    """Return a function that runs `test_code` as a failing test, and returns the paths read."""
    checkout, root, temp_directory = (tmp_path / name for name in ("repo", "home/repo", "home/tmp"))
    changed_paths = ["src/cart.py", "web/cart.js"]
    for directory in (checkout / "src", root / "src", temp_directory):
        directory.mkdir(parents=True)
    for directory in (checkout, root):
        (directory / "src/cart.py").touch()
    variables = SANDBOX.redirect_imports([checkout], root, {"PYTHONPATH": str(checkout / "src")})
    sandbox = runs.Workspace(root, variables | {"TMPDIR": str(temp_directory)})

    def detect(test_code="", options=(), suite="test_cart.py", message="", other_files=None):
        (root / "test_cart.py").write_text(test_code)
        files = {"test_cart.py": test_code, **(other_files or {})}
        files = {path: text.format(checkout=checkout) for path, text in files.items()}
        change = create_change(files, files | dict.fromkeys(changed_paths, "new"))

        def execute(_request, workspace):
            command = [PYTHON, *options, "-c", "import runpy; runpy.run_path('test_cart.py')"]
            subprocess.run(command, cwd=root, env=os.environ | workspace.env, check=True)
            failure = runs.TestResult(suite, "test", "failed", message.format(checkout=checkout))
            return runs.Run(1, tests=(failure,))

        paths_by_file = {checkout / path: path for path in changed_paths}
        detector = CheckoutReadDetector(checkout, change, [SANDBOX], paths_by_file)
        request = runs.RunRequest(Command("test", "test"), change.base, runs.RunPurpose.BASE)
        return detector.observe_run(execute, request, sandbox).opened_checkout_paths

    return detect


NO_PATH, PYTHON_PATH, ALL_PATHS = (), ("src/cart.py",), ("src/cart.py", "web/cart.js")
START_PYTHON = "import subprocess, sys; subprocess.run([sys.executable, %s'-c', ''])"
CASES = {
    "redirected import": ({"test_code": "import cart"}, NO_PATH),
    "import through a computed path": (
        {"test_code": "import sys; sys.path.insert(0, '../../repo/src'); import cart"},
        PYTHON_PATH,
    ),
    "isolated interpreter": ({"options": ["-I"]}, PYTHON_PATH),
    "child interpreter": ({"test_code": START_PYTHON % ""}, NO_PATH),
    "isolated child interpreter": ({"test_code": START_PYTHON % "'-I', "}, PYTHON_PATH),
    "test in another language": ({"suite": "cart.test.js"}, NO_PATH),
    "source file in a traceback": ({"message": "at {checkout}/web/cart.js:3:1"}, ALL_PATHS),
    "package in a traceback": ({"message": "{checkout}/.venv/lib/a.py:3"}, NO_PATH),
    "other directory in a traceback": ({"message": "{checkout}-old/web/cart.js:3"}, NO_PATH),
    "absolute path in a script": ({"other_files": {"run.sh": "cd {checkout}\n"}}, ALL_PATHS),
    "absolute import": ({"other_files": {"a.js": "require('{checkout}/web/cart')"}}, ALL_PATHS),
    "absolute path in a document": ({"other_files": {"README.md": "cd {checkout}\n"}}, NO_PATH),
}


@pytest.mark.parametrize(("arguments", "expected"), CASES.values(), ids=CASES)
def test_indirect_evidence_replaces_inotify(detect_reads, arguments, expected):
    assert detect_reads(**arguments) == expected


@pytest.fixture
def plain_venv(tmp_path_factory):
    """If this suite runs in the gate's sandbox, its own environment has the hook even with `-I`."""
    directory = tmp_path_factory.mktemp("venv")
    venv.create(directory, symlinks=True)
    (packages,) = directory.glob("lib/*/site-packages")
    (packages / "pytest.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return directory


@pytest.mark.usefixtures("without_inotify")
@pytest.mark.parametrize(
    ("python", "expected"),
    [("python", []), ("{venv}/bin/python -I", ["inconclusive"])],
    ids=["observed", "unobserved"],
)
def test_old_failure_needs_review_only_if_its_imports_are_unobserved(
    project, plain_venv, python, expected
):
    tests = "import cart\ndef test_old(): assert cart.A == 0\ndef test_a(): assert cart.A\n"
    project.start({"cart.py": "A = 1\n", "test_cart.py": tests}).commit({"cart.py": "A = 2\n"})
    toolchain = {"test": f"{python.format(venv=plain_venv)} -m pytest"}
    result = project.check(policy={"toolchain": toolchain, "test_evidence": {"coverage": False}})
    assert sorted(finding["rule"] for finding in result["findings"]) == [
        "already-failing",
        *expected,
    ]


@pytest.mark.usefixtures("without_inotify")
def test_failure_through_a_computed_path_in_another_language_needs_review(project, monkeypatch):
    monkeypatch.setenv("WORKSPACES", str(project.root.parent))
    script = f"""sh "$WORKSPACES/{project.root.name}/cart.sh" || failure='<failure/>'
echo "<testsuite><testcase name='a'>$failure</testcase><testcase name='b'/></testsuite>" > r.xml
"""
    project.start({"cart.sh": "exit 0\n", "check.sh": script, ".gitignore": "r.xml"})
    project.commit({"cart.sh": "exit 1\n"})
    result = project.check(
        policy={"toolchain": {"test": {"run": "sh check.sh", "report": "r.xml"}}}
    )
    (finding,) = (finding for finding in result["findings"] if finding["rule"] == "inconclusive")
    assert (finding["level"], finding["evidence"]) == ("review", "a")
