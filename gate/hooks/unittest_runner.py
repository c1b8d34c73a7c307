"""Record the events of unittest's text runner, which Django uses too, and apply the selection."""

from __future__ import annotations

import inspect
import os
import re
import sys
from json import dumps
from pathlib import Path
from typing import Any
from unittest.util import safe_repr

from .channel import CONFIG_VARIABLE, Channel, format_subtest_name
from .line_tracer import TRACER


def install() -> None:
    """Patch `TextTestRunner.run`. Called while `unittest` is importing `unittest.main`."""
    from unittest.runner import TextTestRunner

    run = TextTestRunner.run

    def run_instrumented(runner: Any, suite: Any) -> Any:
        if CONFIG_VARIABLE not in os.environ:
            return run(runner, suite)
        recorder = Recorder(Channel())
        make_result = runner._makeResult
        runner._makeResult = lambda: recorder.instrument_result(make_result())
        recorder.channel.remove_instrumentation()
        if recorder.channel.trial_socket:
            from .fork_server import serve_trials

            serve_trials(recorder.channel, load_selected_tests=lambda: None)  # all are loaded
        if recorder.channel.runs_mutants:
            runner.failfast = recorder.channel.stops_at_failure
        recorder.channel.open_log("unittest")
        try:
            recorder.apply_selection(suite)
            result = run(runner, suite)
        finally:
            recorder.channel.restore_instrumentation()
            del runner._makeResult
        recorder.channel.write_event("end", result.shouldStop)
        if recorder.channel.is_forked_trial:
            os._exit(0)
        if not result.testsRun and sys.hexversion >= 0x030C0000:  # 3.12 exits with 5
            recorder.channel.write_marker("no-tests-found")
        if recorder.channel.selection is not None and not result.testsRun:
            result.testsRun = 1  # Otherwise Python 3.12 exits with 5, which ends `a && b`.
        return result

    TextTestRunner.run = run_instrumented  # type: ignore[method-assign, assignment]


class Recorder:
    """Reads outcomes from the lists of the result object, so that any result class works."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._directory = Path.cwd()
        self._read_counts: dict[str, int] = {}
        self._subtests: list[Any] = []

    def apply_selection(self, suite: Any) -> None:
        if self.channel.selection is None or not hasattr(suite, "_tests"):
            return
        for member in suite:
            self.apply_selection(member)
        suite._tests = [
            member
            for member in suite
            if hasattr(member, "_tests") or self.channel.is_selected(*self._get_test_id(member))
        ]

    def instrument_result(self, result: Any) -> Any:
        start, stop, stop_run = result.startTest, result.stopTest, result.stopTestRun
        original_add_subtest = result.addSubTest

        def start_test(test: Any) -> None:
            self._record_fixture_results(result)
            self.channel.write_event("begin", *self._get_test_id(test))
            TRACER.switch_test(dumps(self._get_test_id(test)))
            start(test)

        def stop_test(test: Any) -> None:
            stop(test)
            TRACER.switch_test()
            self._record_test(test, self._read_new_outcomes(result))

        def add_subtest(test: Any, subtest: Any, error: Any) -> None:
            self._subtests.append(subtest)
            original_add_subtest(test, subtest, error)

        def stop_test_run() -> None:
            self._record_fixture_results(result)
            stop_run()

        result.startTest, result.stopTest, result.stopTestRun = start_test, stop_test, stop_test_run
        result.addSubTest = add_subtest
        return result

    def _record_test(self, test: Any, outcomes: list[tuple[Any, str, str]]) -> None:
        """A test that fails only through its subtests has no result of its own."""
        subtests, self._subtests = self._subtests, []
        by_subject = {id(subject): (outcome, text) for subject, outcome, text in reversed(outcomes)}
        for index, subtest in enumerate(subtests):
            outcome, message = by_subject.get(id(subtest), ("passed", ""))
            self._record_result(test, outcome, message, _get_subtest_suffix(subtest, index))
        subtest_ids = set(map(id, subtests))
        for subject, outcome, message in outcomes:
            # A skipped subtest does not skip its test.
            if subject is test or (outcome == "failed" and id(subject) not in subtest_ids):
                self._record_result(test, outcome, message)
                return
        if not any(outcome == "failed" for _, outcome, _ in outcomes):
            self._record_result(test, "passed", "")

    def _record_fixture_results(self, result: Any) -> None:
        """Record the failures and skips between tests, such as those of `setUpClass`."""
        for fixture, outcome, message in self._read_new_outcomes(result):
            self._record_result(fixture, outcome, message)

    def _read_new_outcomes(self, result: Any) -> list[tuple[Any, str, str]]:
        def read_new(name: str) -> Any:
            entries = getattr(result, name)
            read_count, self._read_counts[name] = self._read_counts.get(name, 0), len(entries)
            return entries[read_count:]

        failures = read_new("failures") + read_new("errors")
        return [
            *((test, "failed", _format_message(trace)) for test, trace in failures),
            *((test, "failed", "unexpected success") for test in read_new("unexpectedSuccesses")),
            *((test, "skipped", reason) for test, reason in read_new("skipped")),
            *((test, "skipped", "expected failure") for test, _ in read_new("expectedFailures")),
        ]

    def _record_result(self, test: Any, outcome: str, message: str, suffix: str = "") -> None:
        file, name = self._get_test_id(test)
        method = inspect.unwrap(getattr(type(test), getattr(test, "_testMethodName", ""), id))
        code = getattr(method, "__code__", None)
        line = code.co_firstlineno if code and code.co_filename == file else None
        self.channel.write_result(file, name + suffix, outcome, str(message), line)

    def _get_test_id(self, test: Any) -> tuple[str, str]:
        if type(test).__module__ == "unittest.loader":  # Represents a module that did not load.
            return self._find_module_file(test._testMethodName), ""
        fixture = re.fullmatch(r"(\w+) \((.+)\)", test.id())
        module = name = f"{fixture[2]}.{fixture[1]}" if fixture else test.id()
        while module not in sys.modules and "." in module:
            module = module.rpartition(".")[0]
        return self._find_module_file(module), name[len(module) + 1 :].replace(".", "::", 1) or name

    def _find_module_file(self, module: str) -> str:
        loaded_file = getattr(sys.modules.get(module), "__file__", None)
        if loaded_file:
            return str(self._directory / loaded_file)
        stem = module.replace(".", "/")
        files = (
            self._directory / entry / (stem + suffix)
            for entry in sys.path
            for suffix in (".py", "/__init__.py")
        )
        return str(next((file for file in files if file.is_file()), module))


def _get_subtest_suffix(subtest: Any, index: int) -> str:
    message = getattr(subtest, "_message", None)
    is_omitted = type(message) is object  # the sentinel of `subTest`
    parameters = [
        f"{name}={safe_repr(value, short=True)}" for name, value in subtest.params.items()
    ]
    return format_subtest_name("", index, None if is_omitted else message, parameters)


def _format_message(trace: str) -> str:
    """Return the last exception in `trace`, followed by the tail of `trace`."""
    last_traceback = trace.rpartition("Traceback (most recent call last):\n")[2]
    exception = re.search(r"(?m)^\S", last_traceback)
    start = exception.start() if exception else 0
    return f"{last_traceback[start : start + 2000]}\n{trace[-1900:]}"
