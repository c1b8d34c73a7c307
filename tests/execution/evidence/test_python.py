"""Coverage and mutation of Python, through `gate check`."""

import sys
import tempfile

import pytest

from tests.support.evidence import get_counts, get_gaps, list_findings
from tests.support.processes import CHECK
from tests.support.project import Project
from tests.support.tracing import trace_command

COUPON = """\
def apply_coupon(code, amount):
    if code == "HALF":
        return amount // 2
    return amount
"""
IMPORT = "from shop.coupon import apply_coupon\n"
EXACT_TEST = f"{IMPORT}def test_half():\n    assert apply_coupon('HALF', 100) == 50\n"
RUN_COUPON = "from shop.coupon import apply_coupon; print(apply_coupon('HALF', 100))"


def check_coupon(shop, test, command="python -m pytest -q", source=COUPON, **settings):
    shop.commit({"src/shop/coupon.py": source, "tests/test_coupon.py": test})
    return shop.check(policy={"toolchain": {"test": command}, "test_evidence": settings})


@pytest.mark.parametrize(
    "command",
    [
        "python -m pytest -q -p xdist -n 2",
        "python -m coverage run -m pytest -q && python -m coverage report",
        "python -m pytest -q -W error",
        "python -m pytest -q tests/test_cart.py && python -m pytest -q tests/test_coupon.py",
    ],
)
def test_measures_the_same_under_any_pytest_command(shop, command):
    result = check_coupon(shop, EXACT_TEST, command)

    assert get_counts(result) == {"apply_coupon": "2/3 run, 2/2 detected"}
    assert not list_findings(result, "ineffective-tests")


def test_measures_unittest_and_its_subtests(shop):
    test = f"""{IMPORT}import unittest
class CouponTest(unittest.TestCase):
    def test_codes(self):
        for code, expected in [("HALF", 50), ("OTHER", 100)]:
            with self.subTest(code):
                self.assertEqual(apply_coupon(code, 100), expected)
"""
    result = check_coupon(shop, test, "PYTHONPATH=src python -m unittest tests/test_coupon.py")

    assert get_counts(result) == {"apply_coupon": "3/3 run, 3/3 detected"}
    assert result["verdict"] == "pass"


@pytest.mark.parametrize(
    "expression",
    [
        "ThreadPoolExecutor().submit(apply_coupon, 'HALF', 100).result()",
        "ProcessPoolExecutor(1).submit(apply_coupon, 'HALF', 100).result()",
        f"int(check_output([sys.executable, '-c', {RUN_COUPON!r}], env={{'PYTHONPATH': 'src'}}))",
    ],
)
def test_attributes_threads_and_child_processes_to_their_test(shop, expression):
    imports = (
        "import sys\nfrom subprocess import check_output\n"
        "from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor\n"
    )
    result = check_coupon(shop, f"{imports}{IMPORT}def test_half():\n    assert {expression} == 50")

    assert get_counts(result) == {"apply_coupon": "2/3 run, 2/2 detected"}


def test_a_test_can_run_the_gate(shop):
    inner = Project(shop.temp_directory / "inner").start(starter="shop")
    inner.commit({".gate.yml": "toolchain: {test: python -m pytest}", "README.md": "Shop\n"})
    check = [*CHECK, "--policy", ".gate.yml"]
    test = f"""{EXACT_TEST}def test_gate():
    import json, subprocess
    result = json.loads(subprocess.check_output({check}, cwd={str(inner.root)!r}))
    assert "3 passed" in str(result["auto_checks"])
"""
    result = check_coupon(shop, test, mutation=False)

    assert get_counts(result) == {"apply_coupon": "2/3 run, 0/0 detected"}


def test_old_tests_detect_mutants_but_are_no_evidence(shop):
    test = "from shop.tax import with_tax\ndef test_more():\n    with_tax(5)\n"
    shop.commit(
        {"tests/test_more.py": test},
        edit=[("src/shop/tax.py", "amount + amount * RATE // 100", "amount * (100 + RATE) // 100")],
    )

    result = shop.check()

    assert get_counts(result) == {"with_tax": "1/1 run, 1/1 detected"}
    assert list_findings(result, "ineffective-tests")
    assert not list_findings(result, "surviving-mutant")


def test_an_assert_in_production_code_is_no_evidence(shop):
    source = "def halve(n):\n    a = n // 2\n    assert a * 2 == n\n    c = a\n    return c\n"
    test = "from shop.coupon import halve\ndef test_halve():\n    assert halve(8) > 0\n"

    (finding,) = list_findings(check_coupon(shop, test, source=source), "ineffective-tests")

    assert "+ c = a + 1\nStill passing: tests/test_coupon.py::test_halve" in finding["evidence"]


def test_an_endless_loop_is_no_evidence_and_its_child_processes_are_killed(shop):
    source = "def count(n):\n    while True:\n        if n > 0:\n            return n\n"
    test = """import fcntl, subprocess
from shop.coupon import count
def test_count():
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        child = subprocess.Popen(["sleep", "60"], stdin=lock)
    try:
        assert count(1) == 1
    finally:
        child.kill()
"""

    result = check_coupon(shop, test, source=source)

    assert get_counts(result) == {"count": "3/3 run, 1/1 detected"}


def test_a_long_loop_that_ends_is_not_stopped(shop):
    source = "def count(n):\n    i = 0\n    for _ in range(n):\n        i += 1\n    return i\n"
    test = "from shop.coupon import count\ndef test_count():\n    assert count(20000) == 20000\n"

    result = check_coupon(shop, test, source=source)

    assert get_counts(result) == {"count": "4/4 run, 3/3 detected"}


def test_a_mutant_that_a_later_test_detects_through_a_cache_is_no_survivor(shop):
    source = "import functools\n@functools.cache\ndef get_rate():\n    return 5\n"
    test = """from shop.coupon import get_rate
def test_fills_the_cache():
    assert get_rate() > 0
def test_reads_the_cache():
    assert get_rate() == 5
"""
    result = check_coupon(shop, test, source=source)

    assert not list_findings(result, "surviving-mutant")
    assert not list_findings(result, "ineffective-tests")


def test_a_mutant_that_another_file_detects_through_a_cache_is_no_survivor(shop):
    source = """import functools
def load_rate():
    return 2 + 3
@functools.cache
def get_rate():
    return load_rate()
"""
    old_test = "from shop.coupon import get_rate\ndef test_rate():\n    assert get_rate() == 5\n"
    shop.commit({"src/shop/coupon.py": source, "tests/test_rate.py": old_test})
    shop.run_shell("git branch -f main")

    result = check_coupon(
        shop, old_test.replace("== 5", "> 0"), source=source.replace("2 + 3", "5")
    )

    assert get_counts(result) == {"load_rate": "1/1 run, 0/1 detected"}
    assert not list_findings(result, "surviving-mutant")


def test_code_that_an_isolated_child_may_run_is_not_reported_as_untested(shop):
    test = f"""import subprocess, sys
def test_half():
    code = "import sys; sys.path.append('src'); " + {RUN_COUPON!r}
    assert subprocess.check_output([sys.executable, "-X", "utf8", "-I", "-c", code]) == b"50\\n"
"""
    result = check_coupon(shop, test)

    assert (result["findings"], get_gaps(result)) == ([], ["a test starts Python in isolated mode"])


def test_a_survivor_does_not_mask_the_failure_of_another(shop):
    source = """def reject_number(text):
    try:
        digits = str(int(text))
    except ValueError:
        return None
    raise KeyError(digits)
"""
    test = """from contextlib import suppress
from shop.coupon import reject_number
def test_rejects_only_numbers():
    reject_number("a")
    with suppress(KeyError):
        reject_number("1")
"""
    result = check_coupon(shop, test, source=source)

    assert '"X"' not in str(result["findings"])
    assert "+ pass" in str(result["findings"])


def test_a_module_level_value_gives_evidence(shop):
    source = "LIMIT = 5\ndef reset(cart):\n    cart.clear()\n    cart.sort()\n"
    test = """from shop.coupon import LIMIT, reset
def test_limit():
    reset([])
    assert LIMIT == 5
"""
    assert not list_findings(check_coupon(shop, test, source=source), "ineffective-tests")


def test_a_failure_that_tracing_causes_is_not_blamed_on_the_change(shop):
    test = f"{EXACT_TEST}    import sys\n    assert not sys.monitoring.get_tool(4)\n"

    result = check_coupon(shop, test)

    assert (result["verdict"], result["findings"]) == ("pass", [])
    assert get_gaps(result) == ["the test command does not work with tracing"]


def test_mutants_never_run_in_the_checkout(shop):
    source = "import os\ndef clean(force):\n    if force:\n        os.remove('README.md')\n"
    test = "from shop.coupon import clean\ndef test_keeps():\n    assert clean(False) is None\n"
    shop.commit({"src/shop/coupon.py": source, "tests/test_coupon.py": test})
    state = shop.get_state()

    result = shop.check()

    assert get_counts(result) == {"clean": "1/2 run, 0/1 detected"}
    assert shop.get_state() == state


def test_running_out_of_time_is_not_a_finding(shop):
    test = f"{IMPORT}def test_half():\n    apply_coupon('HALF', 100)\n    apply_coupon('', 1)\n"

    result = check_coupon(shop, test, timeout=0.01)

    assert result["findings"] == []
    assert get_gaps(result) == ["the mutants did not finish within 0.01 seconds"]


def test_a_large_change_is_sampled_evenly_and_says_so(shop):
    source = "".join(f"def f{n}():\n    return {n}\n" for n in range(6))
    checks = "".join(f"    assert f{n}() == {n}\n" for n in range(6))

    result = check_coupon(
        shop, f"from shop.coupon import *\ndef test_all():\n{checks}", source=source, max_mutants=2
    )

    mutated = [name for name, counts in get_counts(result).items() if "1/1 detected" in counts]
    assert mutated == ["f0", "f3"]
    assert result["test_evidence"]["sampled"]


def test_a_second_check_replays_the_mutants_from_the_cache(shop):
    first = check_coupon(shop, EXACT_TEST)

    second = shop.run_check(policy={"toolchain": {"test": "python -m pytest -q"}})

    assert second.stderr == ""
    assert f'"mutants_detected": {first["test_evidence"]["files"][0]["mutants_detected"]}' in (
        second.stdout
    )


def test_names_what_it_cannot_measure_on_the_first_screen(shop):
    shop.commit({"src/shop/coupon.py": COUPON})
    policy = {"toolchain": {"test": f"{sys.executable} -c pass"}}

    report = shop.run_check("--format", "text", policy=policy).stdout

    assert (
        "Coverage of `src/shop/coupon.py` not measured: no supported test runner ran"
        in report.split("\n\n")[0]
    )


def test_the_policy_can_turn_off_both_measurements(shop):
    result = check_coupon(shop, "def test_nothing():\n    assert 1 + 1 == 2\n", coverage=False)

    assert result["test_evidence"]["files"] == []
    assert not list_findings(result, "ineffective-tests")


def test_another_exception_than_the_expected_one_is_a_failed_assertion(shop):
    source = "def parse(code):\n    if not code:\n        raise ValueError\n    return code[0]\n"
    test = """import pytest
from shop.coupon import parse
def test_rejects_an_empty_code():
    with pytest.raises(ValueError):
        parse("")
"""
    result = check_coupon(shop, test, source=source)
    task = {"task_goal": "Codes", "acceptance_criteria": ["`test_rejects_an_empty_code` passes"]}

    assert get_counts(result) == {"parse": "2/3 run, 2/2 detected"}
    assert shop.check(task=task)["criteria"][0]["status"] == "met"


def test_old_tests_keep_the_fixtures_of_their_conftest(shop):
    conftest = "import pytest\n@pytest.fixture\ndef amount():\n    return 100\n"
    old_test = f"{IMPORT}def test_none(amount):\n    assert apply_coupon('', amount) == 100\n"
    shop.commit({"tests/old/conftest.py": conftest, "tests/old/test_old.py": old_test})
    shop.commit({"src/shop/coupon.py": "def apply_coupon(code, total):\n    return total\n"})
    shop.run_shell("git branch -f main")

    result = check_coupon(shop, EXACT_TEST)

    assert get_counts(result) == {"apply_coupon": "3/3 run, 3/3 detected"}
    assert get_gaps(result) == []


def test_a_statement_in_a_session_fixture_is_not_attributed_to_its_first_test(project):
    fixture = "@pytest.fixture(scope='session')\ndef half():\n    return apply_coupon('HALF', 2)\n"
    test = "def test_first(half):\n    apply_coupon('', 1)\n"
    imports = "import pytest\nfrom coupon import apply_coupon\n"
    project.start({"coupon.py": COUPON, "test_coupon.py": imports + fixture + test})

    run, names_by_line = trace_command(project, "python -m pytest -q", "coupon.py")

    assert names_by_line == {2: ["test_first"], 3: [], 4: ["test_first"]}
    assert run.trace.shared == {0, 1}


def test_a_decimal_is_mutated_under_a_long_temporary_directory(shop, monkeypatch):
    directory = shop.temp_directory / ("d" * 100)
    directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(directory))
    test = f"""{IMPORT}from decimal import Decimal
def test_half():
    assert apply_coupon("HALF", Decimal(100)) == 50
"""
    assert get_counts(check_coupon(shop, test)) == {"apply_coupon": "2/3 run, 2/2 detected"}


def test_a_new_test_that_reads_what_an_old_test_cached_is_effective(shop):
    source = "import functools\n@functools.cache\ndef get_rate():\n    return 4\n"
    test = "from shop.coupon import get_rate\ndef test_old():\n    assert get_rate() > 0\n"
    shop.commit({"src/shop/coupon.py": source, "tests/test_coupon.py": test})
    shop.run_shell("git branch -f main")
    test += "def test_new():\n    assert get_rate() == 5\n"

    result = check_coupon(shop, test, source=source.replace("4", "5"))

    assert not list_findings(result, "ineffective-tests")
    assert get_counts(result) == {"get_rate": "1/1 run, 1/1 detected"}


def test_a_new_test_that_needs_an_old_test_of_its_file_gives_evidence(shop):
    test = "codes = []\ndef test_old():\n    codes.append('HALF')\n"
    shop.commit({"tests/test_coupon.py": test}).run_shell("git branch -f main")
    test += f"{IMPORT}def test_new():\n    assert apply_coupon(codes[0], 100) == 50\n"

    assert get_counts(check_coupon(shop, test)) == {"apply_coupon": "2/3 run, 2/2 detected"}


def test_a_test_without_assertions_is_ineffective_although_no_mutant_has_an_effect(shop):
    test = "from shop.coupon import keep\ndef test_keep():\n    keep(object)\n"

    result = check_coupon(shop, test, source="def keep(value):\n    return value\n")

    assert list_findings(result, "ineffective-tests")


def test_a_mutant_whose_expression_raises_starts_no_further_process(shop):
    source = "def parse(text):\n    return int(text)\n"
    test = """import pytest
from shop.coupon import parse
print(1, file=open("{{outside}}/imports", "a"), flush=True)
def test_rejects_text():
    with pytest.raises(ValueError):
        parse("x")
"""

    check_coupon(shop, test, source=source)

    assert (shop.temp_directory / "imports").read_text().split() == ["1", "1"]


def test_an_exact_test_is_not_blamed_for_mutants_that_crash_it_or_that_old_tests_detect(shop):
    old_source = "def scale(value):\n    return (0, 0, value)\n"
    old_test = "from shop.coupon import scale\ndef test_old():\n    assert scale(1) == (0, 0, 1)\n"
    shop.commit({"src/shop/coupon.py": old_source, "tests/test_coupon.py": old_test})
    shop.run_shell("git branch -f main")
    source = """def scale(value):
    low = int()
    high = int()
    result = [value]
    return tuple([low, high, result[0]])
"""
    test = f"{old_test}def test_new():\n    assert scale(None)[2] is None\n"

    assert not list_findings(check_coupon(shop, test, source=source), "ineffective-tests")


def test_tests_that_need_a_thread_from_import_time_run_without_a_fork(shop):
    test = f"""{IMPORT}import os, threading
THREAD = threading.Thread(target=threading.Event().wait, daemon=True)
THREAD.start()
def test_half():
    THREAD.is_alive() or os._exit(1)
    assert apply_coupon("HALF", 100) == 50
"""
    assert get_counts(check_coupon(shop, test)) == {"apply_coupon": "2/3 run, 2/2 detected"}


def test_mutants_reach_an_installed_copy_but_not_its_hard_links(shop):
    cache = shop.temp_directory / "coupon.py"
    cache.write_text(COUPON)
    shop.commit({".gitignore": "site-packages\n__pycache__\n"})
    command = (
        f"mkdir -p site-packages; ln -f {cache} site-packages/; "
        "PYTHONPATH=$PWD/site-packages python -m pytest -q"
    )
    test = EXACT_TEST.replace("shop.coupon", "coupon")
    test += f"    assert open({str(cache)!r}).read() == {COUPON!r}\n    apply_coupon('', 1)\n"

    assert get_counts(check_coupon(shop, test, command)) == {
        "apply_coupon": "3/3 run, 2/3 detected"
    }


def test_new_criteria_repeat_only_the_mutants(shop):
    shop.commit({"src/shop/coupon.py": COUPON, "tests/test_coupon.py": EXACT_TEST}).check()

    second = shop.run_check(task={"task_goal": "Coupons", "acceptance_criteria": ["It is cheap"]})

    assert "test on mutants" in second.stderr
    assert "test on the head" not in second.stderr


def test_tracing_does_not_fail_a_child_process_that_limits_its_file_size(shop):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    test = f"""import subprocess, sys
{EXACT_TEST}def test_child():
    subprocess.run([sys.executable, "-B", "-c", "{limit}; {RUN_COUPON}"], cwd="src", check=True,
                   capture_output=True)
"""

    result = check_coupon(shop, test, mutation=False)

    assert (result["verdict"], get_gaps(result)) == ("pass", [])


@pytest.mark.parametrize("parent", ["Path()", "Path(os.environ['TMPDIR'])"])
def test_directory_left_by_the_control_does_not_make_a_survivor(shop, monkeypatch, parent):
    source = """\
def save(directory):
    directory.mkdir(exist_ok=True)
    (directory / "a.txt").write_text("saved")
"""
    test = f"""\
import os
from pathlib import Path
from shop.coupon import save
def test_save():
    directory = {parent} / "saved"
    save(directory)
    assert (directory / "a.txt").read_text() == "saved"
"""
    monkeypatch.setenv("TMPDIR", str(shop.temp_directory))
    shop.commit({".gitignore": "saved\n__pycache__\n"})

    result = check_coupon(shop, test, source=source)

    assert not get_gaps(result)
    assert not list_findings(result, "surviving-mutant")
    assert not list_findings(result, "ineffective-tests")


def test_measures_a_file_with_lazy_imports(shop):
    imports = "lazy import json\nif True:\n    lazy from os import path\n"

    result = check_coupon(shop, EXACT_TEST, source=imports + COUPON)

    assert get_counts(result)["apply_coupon"] == "2/3 run, 2/2 detected"
    assert not get_gaps(result)


def test_file_left_by_the_control_does_not_make_a_test_ineffective(shop):
    source = 'def save(file):\n    if file.suffix:\n        file.write_text("saved")\n'
    test = """\
from pathlib import Path
from shop.coupon import save
def test_save():
    save(Path("saved.txt"))
    assert [file.name for file in Path().glob("*.txt")] == ["saved.txt"]
"""
    shop.commit({".gitignore": "saved.txt\n__pycache__\n"})

    result = check_coupon(shop, test, source=source)

    assert get_counts(result) == {"save": "2/2 run, 2/2 detected"}
    assert not list_findings(result, "ineffective-tests")


def test_mutant_that_fails_its_confirmation_counts_as_detected(shop):
    source = 'def save(file):\n    file.write_text("saved")\n    return 1\n'
    test = """\
from pathlib import Path
from shop.coupon import save
def test_save():
    assert save(Path("saved.txt")) == 1
    assert [file.name for file in Path().glob("*.txt")] == ["saved.txt"]
"""
    shop.commit({".gitignore": "saved.txt\n__pycache__\n"})

    result = check_coupon(shop, test, source=source)

    assert get_counts(result) == {"save": "2/2 run, 2/2 detected"}
