"""What the gate reports when a test runner crashes, with its instrumentation or regardless."""

import sys

import pytest

from tests.support.project import summarize_findings
from tests.support.running import get_outcomes, needs, run_command

# Simulates a pytest release that removes a name which the gate's plugin uses.
BREAKS_THE_PLUGIN = "import pytest\ndel pytest.File\n"
UNITTEST_CRASH = """
import os, unittest

class Crash(unittest.TestCase):
    def test_exit(self):
        os._exit(1)
"""
COMMAND = "python -m pytest"
POLICY = {"toolchain": {"test": COMMAND}}
BUG = ("src/shop/cart.py", "sum(prices)", "sum(prices[1:])")
HARMLESS_EDIT = {"src/shop/tax.py": "\n\nZERO = 0\n"}


@pytest.fixture
def incompatible_shop(project):
    return project.start({"conftest.py": BREAKS_THE_PLUGIN}, starter="shop")


def test_a_hook_crash_on_both_sides_passes_with_a_notice(incompatible_shop):
    result = incompatible_shop.commit(append=HARMLESS_EDIT).check(policy=POLICY)
    notice = result["notices"][-1]
    assert (result["verdict"], summarize_findings(result)) == ("pass", [])
    assert notice.startswith(f"`{COMMAND}` crashed with the gate's instrumentation")
    assert "Per-test results are missing" in notice
    assert incompatible_shop.check(policy=POLICY)["notices"] == result["notices"]  # from the cache


def test_a_bug_fails_without_the_instrumentation(incompatible_shop):
    result = incompatible_shop.commit(edit=[BUG]).check(policy=POLICY)
    assert (result["verdict"], summarize_findings(result)) == ("fail", ["test-failed"])


def test_a_report_supplies_the_results_without_the_instrumentation(incompatible_shop):
    run = run_command(incompatible_shop, f"{COMMAND} --junitxml=r.xml || true", report=("r.xml",))
    assert (run.uninstrumented, run.error) == (True, None)
    assert list(get_outcomes(run).values()) == ["passed"] * 3


@pytest.mark.parametrize("file", ["conftest.py", "src/shop/__init__.py"])
def test_crashing_the_hook_does_not_hide_a_failure(shop, file):
    exits = "import os, sys\nos._exit('_scoregate.pytest_plugin' in sys.modules)\n"
    result = shop.commit({file: exits}, edit=[BUG]).check(policy=POLICY)
    assert result["verdict"] == "fail"
    assert any("hidden failures cannot be ruled out" in f["message"] for f in result["findings"])


def test_repairing_the_hook_does_not_hide_a_failure(incompatible_shop):
    incompatible_shop.commit({"conftest.py": None, "tests/test_cart.py": None}, edit=[BUG])
    assert summarize_findings(incompatible_shop.check(policy=POLICY), "failure-hidden") == [
        "failure-hidden"
    ]


def test_a_crash_that_does_not_repeat_is_not_attributed_to_the_instrumentation(shop):
    crashes_once = """
import os, pathlib

def test_once():
    if not pathlib.Path("started").exists():
        pathlib.Path("started").touch()
        os._exit(1)
"""
    run = run_command(shop.commit({"tests/test_a.py": crashes_once}), "pytest")
    assert (run.uninstrumented, run.exit_code) == (False, 1)
    assert run.error == "pytest ended before its tests did, in `tests/test_a.py::test_once`"


@needs("node")
@pytest.mark.parametrize(("assertion", "exit_code"), [("ok(true)", 0), ("ok(false)", 1)])
def test_node_runs_without_a_hook_that_it_may_not_read(project, assertion, exit_code):
    project.start({"a.cjs": f'require("node:test")("a", () => require("assert").{assertion});'})
    run = run_command(project, "node --permission --allow-fs-read=. a.cjs")
    assert (run.uninstrumented, run.exit_code, run.tests) == (True, exit_code, None), run.output


@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("pytest", {"test_a.py": "import os\nos._exit(1)"}),
        ("pytest", {"test_a.py": "import os\nos._exit(0)"}),
        ("pytest", {"conftest.py": "def pytest_collection(): raise OSError"}),
        ("pytest absent.py", {}),
        ("pytest && false", {}),
        ("python -m unittest", {"test_a.py": UNITTEST_CRASH}),
        pytest.param("node --test absent.js", {}, marks=needs("node")),
        pytest.param("node --test; false", {}, marks=needs("node")),
        pytest.param("go test ./...", {"go.mod": "invalid"}, marks=needs("go")),
        pytest.param("cargo test --offline", {"Cargo.toml": "invalid"}, marks=needs("cargo")),
    ],
)
def test_a_runner_that_crashes_on_both_sides_is_inconclusive(project, script, files):
    project.start(files).commit({"cart.py": "ZERO = 0\n"})
    result = project.check(policy={"toolchain": {"test": script}})
    assert (result["verdict"], summarize_findings(result), result["notices"]) == (
        "fail",
        ["inconclusive"],
        [],
    )


@pytest.mark.parametrize(
    "script", ["pytest", "python -m unittest", pytest.param("node --test", marks=needs("node"))]
)
def test_a_runner_that_finds_no_tests_on_either_side_does_not_block(project, script):
    project.start().commit({"cart.py": "ZERO = 0\n"})
    assert summarize_findings(project.check(policy={"toolchain": {"test": script}})) == [
        "nothing-ran"
    ]


def test_deleted_failure_is_found_although_a_later_call_overwrites_its_report(project):
    calls = "".join(f"PYTHONPATH=. {sys.executable} -m pytest test_{name}.py\n" for name in "ab")
    kept_test = "def test_kept(): pass\n"
    files = {"test_a.py": f"import cart\n{kept_test}def test_a(): assert cart.A == 1\n"}
    project.start(files | {"cart.py": "A = 1\n", "test_b.py": kept_test, "calls.sh": calls})
    project.commit({"cart.py": "A = 2\n", "test_a.py": f"import cart\n{kept_test}"})
    result = project.check(policy={"toolchain": {"test": "sh -e calls.sh"}})
    assert summarize_findings(result, "failure-hidden") == ["failure-hidden"]
