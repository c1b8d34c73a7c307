import shutil

import pytest

from tests.support.project import summarize_findings
from tests.support.running import get_outcomes, get_summaries, needs, run_command

PASSING = {
    "tests/test_cart.py::test_total": "passed",
    "tests/test_cart.py::test_discount": "passed",
    "tests/test_tax.py::test_with_tax": "passed",
}
MIXED_OUTCOMES = """
import pytest

@pytest.fixture
def leaky():
    yield
    raise OSError("still open")

class TestSums:
    @pytest.mark.parametrize("file", [__file__], ids=str)
    def test_wrong(self, file):
        assert 250 == 350

@pytest.mark.skip(reason="no printer")
def test_skipped(): ...

@pytest.mark.xfail(reason="known")
def test_expected():
    assert False

def test_teardown(leaky): ...

def test_parts(subtests):
    for number in (1, 2):
        with subtests.test():
            assert number == 2
"""
UNITTEST_CASES = """
import unittest

class Sums(unittest.TestCase):
    def test_right(self): ...
    def test_wrong(self):
        self.assertEqual(250, 350)
    def test_parts(self):
        for number in (1, 2):
            with self.subTest(number):
                self.assertEqual(number, 2)
    @unittest.skip("no printer")
    def test_skipped(self): ...
    @unittest.expectedFailure
    def test_expected(self):
        self.fail()

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError("no database")
    def test_never(self): ...
"""


@pytest.mark.parametrize("options", ["", "-p xdist.plugin -n 1"])
def test_pytest_reports_every_outcome_and_continues_after_a_collection_error(shop, options):
    shop.commit({"tests/test_a.py": "from json import absent\n", "tests/test_b.py": MIXED_OUTCOMES})
    shop.commit({"tests/test_c.py": "def test_deselected(): ..."})
    run = run_command(shop, f"pytest {options} -k 'not deselected'")
    assert [test.id for test in run.deselected] == ["tests/test_c.py::test_deselected"]
    assert get_outcomes(run) == PASSING | {
        "tests/test_a.py": "failed",
        "tests/test_b.py::TestSums::test_wrong[tests/test_b.py]": "failed",
        "tests/test_b.py::test_skipped": "skipped",
        "tests/test_b.py::test_expected": "skipped",
        "tests/test_b.py::test_teardown": "failed",
        "tests/test_b.py::test_parts::[subtest #0]": "failed",
        "tests/test_b.py::test_parts::[subtest #1]": "passed",
    }
    load_error, *other_summaries = get_summaries(run).values()
    assert load_error.startswith("ImportError: cannot import name 'absent'")
    assert other_summaries == [
        "assert 250 == 350",
        "no printer",
        "xfail: known",
        "OSError: still open",
        "assert 1 == 2",
    ]
    assert (run.tests[-1].path, run.tests[-1].line) == ("tests/test_tax.py", 4)
    assert (run.error, run.is_partial) == (None, False)


@pytest.mark.parametrize(
    "script",
    [
        "PYTHONPATH=src pytest",
        f"PYTHONPATH=src {shutil.which('pytest') or 'pytest'}",
        "sh overwrite-path.sh",
        "coverage run -m pytest",
        "pytest -p no:legacypath",
        "cd tests && pytest test_cart.py && pytest test_tax.py",
        'python -c \'import pytest; [pytest.main(["-k", name]) for name in ("cart", "tax")]\'',
        pytest.param("make test", marks=needs("make")),
    ],
    ids=[
        "overwritten-path",
        "no-launcher",
        "fallback-report",
        "coverage",
        "no-legacypath",
        "two-calls",
        "in-process",
        "make",
    ],
)
def test_pytest_is_instrumented_under_every_launcher(shop, script):
    shop.write({"overwrite-path.sh": f"PYTHONPATH=src {shutil.which('pytest')}\n"})
    shop.commit({"Makefile": "test:\n\tPYTHONPATH=src python -m pytest\n"})
    run = run_command(shop, script)
    assert (get_outcomes(run), run.exit_code, run.error) == (PASSING, 0, None)


def test_instrumentation_is_hidden_from_tests_and_nested_runs(shop):
    nested = """
import os, subprocess, sys

def test_outer(tmp_path):
    assert os.environ["PYTHONPATH"] == "site" and sys.chained
    assert not {"PYTEST_PLUGINS", "PYTEST_ADDOPTS", "NODE_OPTIONS"} & set(os.environ)
    assert "/bin-" not in os.environ["PATH"]
    (tmp_path / "test_inner.py").write_text("def test_inner(): assert False")
    assert subprocess.run(["pytest"], cwd=tmp_path).returncode == 1
"""
    shop.commit({"test_outer.py": nested, "site/sitecustomize.py": "import sys; sys.chained = 1"})
    env = {"PYTHONPATH": "site", "NODE_OPTIONS": ""}
    run = run_command(shop, "pytest test_outer.py --junitxml=project.xml", env=env)
    assert get_outcomes(run) == {"test_outer.py::test_outer": "passed"}, run.output
    assert 'name="test_outer"' in (shop.root / "project.xml").read_text()


@pytest.mark.parametrize("exit_call", ["os._exit(0)", "pytest.exit('bye', 0)"])
def test_early_exit_of_the_runner_is_an_error(shop, exit_call):
    shop.commit({"tests/test_d.py": f"import os, pytest\ndef test_exits(): {exit_call}\n"})
    run = run_command(shop, "pytest")
    assert run.exit_code == 0
    assert run.error == "pytest ended before its tests did, in `tests/test_d.py::test_exits`"


def test_stopping_at_the_first_failure_is_partial(shop):
    run = run_command(shop.commit({"tests/test_a.py": "def test_a(): assert 0"}), "pytest -x")
    assert (get_outcomes(run), run.is_partial) == ({"tests/test_a.py::test_a": "failed"}, True)
    assert run.error is None


def test_a_broken_conftest_is_one_failure(shop):
    run = run_command(shop.commit({"tests/conftest.py": "import absent"}), "pytest")
    assert get_summaries(run) == {
        "tests/conftest.py": "ModuleNotFoundError: No module named 'absent'"
    }
    assert run.is_partial


def test_selection_adds_no_tests_and_imports_no_other_files(shop):
    shop.commit({"tests/test_a.py": "import absent"})
    run = run_command(shop, "pytest", suites=["tests/test_tax.py", "tests/test_deleted.py"])
    assert get_outcomes(run) == {"tests/test_tax.py::test_with_tax": "passed"}
    run = run_command(shop, "pytest tests/test_cart.py::test_total", suites=["tests/test_tax.py"])
    assert (run.tests, run.error, run.exit_code) == ((), None, 0), run.output


@pytest.mark.parametrize("options", ["", "-p xdist.plugin -n 1"])
def test_pytest_selects_single_tests(shop, options):
    source = """
import pytest

@pytest.mark.parametrize("n", [1, 2])
def test_a(n): ...

@pytest.mark.parametrize("n", [1, 2])
def test_b(n): ...

def test_ab(): ...
"""
    shop.commit({"test_n.py": source})
    tests = ["test_n.py::test_a", "test_n.py::test_b[2]", "tests/test_cart.py::test_total"]
    run = run_command(shop, f"pytest {options} .", suites=["tests/test_tax.py"], tests=tests)
    assert set(get_outcomes(run)) == {
        "test_n.py::test_a[1]",
        "test_n.py::test_a[2]",
        "test_n.py::test_b[2]",
        "tests/test_cart.py::test_total",
        "tests/test_tax.py::test_with_tax",
    }
    assert (run.exit_code, run.error, run.deselected) == (0, None, ())


def test_unittest_selects_single_tests(project):
    project.start({"test_sums.py": UNITTEST_CASES, "test_broken.py": "import absent"})
    run = run_command(project, "python -m unittest", tests=["test_sums.py::Sums::test_right"])
    assert (get_outcomes(run), run.exit_code) == ({"test_sums.py::Sums::test_right": "passed"}, 0)


def test_a_doctest_is_named_without_its_line_and_shows_the_example(project):
    project.start({"sums.py": 'def add():\n    """\n    >>> 1\n    1\n    >>> 2\n    3\n    """'})
    assert get_summaries(run_command(project, "pytest --doctest-modules")) == {
        "sums.py::sums.add": ">>> 2"
    }


def test_empty_test_run_is_an_error(shop):
    assert run_command(shop, "pytest -k absent || true").error == "no test ran"


def test_unittest_reports_every_outcome(project):
    project.start({"tests/test_sums.py": UNITTEST_CASES, "tests/test_broken.py": "import absent"})
    run = run_command(project, "python -m unittest discover -s tests")
    assert get_summaries(run) == {
        "tests/test_broken.py": "ModuleNotFoundError: No module named 'absent'",
        "tests/test_sums.py::Sums::test_expected": "expected failure",
        "tests/test_sums.py::Sums::test_parts::[subtest 1]": "AssertionError: 1 != 2",
        "tests/test_sums.py::Sums::test_skipped": "no printer",
        "tests/test_sums.py::Sums::test_wrong": "AssertionError: 250 != 350",
        "tests/test_sums.py::Unready::setUpClass": "OSError: no database",
    }
    assert [(t.name, t.line) for t in run.tests if t.outcome == "passed"] == [
        ("Sums::test_parts::[subtest 2]", 8),
        ("Sums::test_right", 5),
    ]
    run = run_command(
        project, "python -m unittest discover -s tests", suites=["tests/test_broken.py"]
    )
    assert get_outcomes(run) == {"tests/test_broken.py": "failed"}


def test_unittest_script_with_failfast_is_partial(project):
    project.start({"check.py": UNITTEST_CASES + "unittest.main(failfast=True)"})
    run = run_command(project, "python check.py")
    assert (run.failures[-1].name, run.is_partial) == ("Sums::test_parts::[subtest 1]", True)


@pytest.mark.parametrize(
    ("python", "runner", "statement"),
    [
        ("python", "pytest", "lazy import"),
        ("python", "unittest", "lazy import"),
        pytest.param("python3.14", "unittest", "import", marks=needs("python3.14")),
    ],
)
def test_a_project_is_gated_on_its_own_python(project, python, runner, statement):
    test_source = f"""\
import unittest
{statement} cart

class Sums(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.get_total([1, 2]), 3)
"""
    policy = {"toolchain": {"test": f"{python} -B -W error -m {runner}"}}
    project.start({"cart.py": "get_total = sum\n", "test_cart.py": test_source})
    result = project.commit({"cart.py": "get_total = sum\nZERO = 0\n"}).check(policy=policy)
    assert (result["verdict"], result["notices"]) == ("pass", [])
    result = project.commit({"cart.py": "get_total = max\n"}).check(policy=policy)
    assert (result["verdict"], summarize_findings(result)) == (
        "fail",
        ["test-failed test_cart.py:5"],
    )


def test_random_order_is_repeated_but_the_tests_are_not_seeded(project):
    shuffle = (
        "import random\n\ndef pytest_collection_modifyitems(items):\n    random.shuffle(items)\n"
    )
    tests = "import pytest, random\n\n@pytest.mark.parametrize('n', set('abcdefghij'))\n"
    tests += "def test_a(n):\n    pytest.skip(str(random.random()))\n"
    project.start({"conftest.py": shuffle, "test_a.py": tests})
    first, second = (get_summaries(run_command(project, "pytest")) for _ in range(2))
    assert list(first) == list(second)
    assert first != second


@pytest.mark.parametrize("report", [(), ("junit.xml",)])
def test_pytest_failure_has_the_diff_once(project, report):
    project.start().commit({"tests/test_a.py": "def test_a():\n    assert [1, 2] == [1, 3]\n"})
    run = run_command(project, "pytest tests/test_a.py --junitxml=junit.xml", report=report)
    message = run.failures[0].message
    assert message.startswith("assert [1, 2] == [1, 3]")
    assert message.count("At index 1 diff") == 1
    assert "tests/test_a.py:2: AssertionError" in message
