"""Tests that fork the test process. `test_parallel.py` runs them in a single-threaded one."""

import multiprocessing
import os
import re
import signal
import threading
import time
from multiprocessing.connection import Connection

import pytest

from gate.support import parallel
from tests.support.processes import is_alive, read_when_written, wait_until
from tests.support.project import summarize_findings
from tests.support.tracing import plan_new_files


@pytest.fixture
def four_workers(monkeypatch):
    monkeypatch.setattr(parallel, "_count_workers", lambda _: 4)
    threads_before = set(threading.enumerate())
    yield
    # A remaining thread of the pool would block the interpreter's exit.
    assert wait_until(lambda: set(threading.enumerate()) <= threads_before)


@pytest.mark.parametrize("item_count", [0, 1, 2, 127, 128, 129, 1000])
def test_returns_results_in_input_order(four_workers, item_count):
    results = parallel.LazyMap(str, range(item_count))
    with results.run_workers():
        assert results.collect_results() == [str(number) for number in range(item_count)]


def test_workers_start_before_results_are_collected(four_workers, tmp_path):
    def get_pid(_):
        (tmp_path / "started").write_text("yes")
        return os.getpid()

    results = parallel.LazyMap(get_pid, range(10))
    with results.run_workers():
        read_when_written(tmp_path / "started")

        assert results.collect_results()[0] != os.getpid()


def test_parent_processes_the_chunks_that_no_worker_has_started(four_workers, tmp_path):
    parent_pid, marker = os.getpid(), tmp_path / "parent"

    def get_pid(_):
        if os.getpid() == parent_pid:
            marker.write_text("yes")
        read_when_written(marker)
        return os.getpid()

    results = parallel.LazyMap(get_pid, range(100))
    with results.run_workers():
        assert results.collect_results()[-1] == parent_pid


def test_one_result_does_not_wait_for_the_others():
    processed = []
    results = parallel.LazyMap(lambda number: processed.append(number) or -number, range(100))

    assert [results.get_result(index) for index in (6, 5)] == [-6, -5]
    assert processed == [4, 5, 6, 7]
    assert results.collect_results() == [-number for number in range(100)]
    assert sorted(processed) == list(range(100))


def test_parent_processes_the_last_chunks_instead_of_waiting(four_workers, tmp_path):
    parent_pid, parent_items = os.getpid(), []

    def get_pid(number):
        if os.getpid() == parent_pid:
            parent_items.append(number)
        (tmp_path / str(number)).write_text("yes")
        read_when_written(tmp_path / "96")  # the first item of the last chunk
        return os.getpid()

    results = parallel.LazyMap(get_pid, range(100))
    with results.run_workers():
        read_when_written(tmp_path / "0")

        assert results.get_result(0) != parent_pid
        assert results.collect_results()[-1] == parent_pid
        assert parent_items.count(99) == 1


@pytest.mark.parametrize(
    ("item_count", "total_bytes", "expected_count"),
    [(3, 1000, 0), (16, 0, 1), (3, 100_000, 1), (1, 500_000, 1), (1000, 0, 2)],
)
def test_worker_count_depends_on_the_input(monkeypatch, item_count, total_bytes, expected_count):
    monkeypatch.setattr(parallel, "_MAX_WORKERS", 3)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 3)

    results = parallel.LazyMap(str, range(item_count))
    with results.run_workers(total_bytes):
        assert len(multiprocessing.active_children()) == expected_count
        results.collect_results()


def test_workers_exit_when_results_are_collected(four_workers):
    results = parallel.LazyMap(str, range(10))
    with results.run_workers():
        worker_pids = [worker.pid for worker in multiprocessing.active_children()]
        results.collect_results()

        assert len(worker_pids) == 4
        assert not any(map(is_alive, worker_pids))


def test_workers_exit_when_each_result_was_read(four_workers):
    results = parallel.LazyMap(str, range(10))
    with results.run_workers():
        assert multiprocessing.active_children()
        assert list(map(results.get_result, range(10))) == list("0123456789")
        assert not multiprocessing.active_children()


def test_repeats_the_chunks_of_a_killed_worker(four_workers):
    parent_pid = os.getpid()

    def kill_worker(number):
        if os.getpid() != parent_pid:
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    results = parallel.LazyMap(kill_worker, range(10))
    with results.run_workers():
        assert wait_until(lambda: len(multiprocessing.active_children()) < 4)
        assert results.collect_results() == list(range(10))


def test_raises_the_exception_of_a_worker(four_workers):
    results = parallel.LazyMap(lambda number: 1 / number, range(10))
    with results.run_workers(), pytest.raises(ZeroDivisionError):
        results.collect_results()


@pytest.mark.parametrize("successful_fork_count", [0, 1])
def test_runs_serially_if_fork_fails(four_workers, monkeypatch, successful_fork_count):
    forks = [os.fork] * successful_fork_count

    def fork():
        if not forks:
            raise BlockingIOError
        return forks.pop()()

    monkeypatch.setattr(os, "fork", fork)

    results = parallel.LazyMap(str, range(3))
    with results.run_workers():
        assert results.collect_results() == ["0", "1", "2"]


def test_terminates_workers_when_the_block_exits(four_workers, tmp_path):
    def sleep(number):
        (tmp_path / str(number)).write_text(str(os.getpid()))
        time.sleep(60)

    results = parallel.LazyMap(sleep, range(10))
    with results.run_workers():
        worker_pid = read_when_written(tmp_path / "0")

    assert not is_alive(worker_pid)


def test_recovers_from_a_worker_that_is_killed_while_sending(four_workers):
    parent_pid = os.getpid()

    def send_partially(connection, data):
        os.write(connection.fileno(), data[:-1])
        os.kill(os.getpid(), signal.SIGKILL)

    def break_connection(number):
        if number == 0 and os.getpid() != parent_pid:
            Connection._send = send_partially
        return number

    results = parallel.LazyMap(break_connection, range(10))
    with results.run_workers():
        assert wait_until(lambda: len(multiprocessing.active_children()) < 4)
        assert results.collect_results() == list(range(10))


def test_findings_do_not_depend_on_the_worker_count(project, monkeypatch, four_workers):
    test = "def test_one():\n    assert one() == 1\n\n\ndef test_two():\n    assert one() < 2\n"
    tests = [f"tests/test_{n}.py" for n in range(50)]
    base = {"pyproject.toml": "[project]\ndependencies = []\n", "app/__init__.py": ""}
    base |= {"app/a.py": "import app.b\n", "app/b.py": "B = 1\n"}
    project.start(base | dict.fromkeys(tests, test))
    project.commit(
        {f"app/m{n}.py": f"import absent_{n}\n\nKEY = '{{{{token}}}}'\n" for n in range(50)}
        | dict.fromkeys(tests, test.replace("    assert one() < 2", "    pass"))
        | {"app/b.py": None}
    )
    parallel_result = project.check("--no-run")
    monkeypatch.setattr(parallel, "_count_workers", lambda _: 0)

    assert parallel_result["findings"] == project.check("--no-run")["findings"]
    rules = ("phantom-import", "secret-added", "test-weakened")
    assert [len(summarize_findings(parallel_result, rule)) for rule in rules] == [51, 50, 50]


def test_parallel_and_serial_findings_are_equal(project, monkeypatch):
    project.start().commit({f"m{n}.py": f"eval(a{n})  # TODO: {n}\n" for n in range(45)})
    policy = {
        "custom_rules": [
            {
                "id": "no-eval",
                "message": "No.",
                "pattern": "eval($A)",
                "language": "python",
                "paths": ["m1*"],
            }
        ]
    }
    monkeypatch.setattr(parallel, "_count_workers", lambda _: 0)
    serial_findings = project.check("--no-run", policy=policy)["findings"]
    monkeypatch.setattr(parallel, "_count_workers", lambda _: 3)

    assert project.check("--no-run", policy=policy)["findings"] == serial_findings
    assert len(serial_findings) == 45 + 45 + 11 + 1


def test_probes_are_numbered_across_files(four_workers):
    plan = plan_new_files({f"m{n:02}.js": "first();\nsecond();\n" for n in range(20)})

    assert [s.path for s in plan.statements] == [f"m{n // 2:02}.js" for n in range(40)]
    assert re.findall(r"__scoregate=(\d+)", plan.probed_sources["m19.js"]) == ["38", "39"]
