"""Record the events of a pytest run, and apply the selection. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import re
import traceback
from collections.abc import Generator
from json import dumps
from pathlib import Path
from typing import Any

import pytest

from .channel import CONFIG_VARIABLE, Channel, format_subtest_name
from .line_tracer import TRACER
from .pytest_seed import SeedPlugin
from .trace_log import LOG


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    if CONFIG_VARIABLE not in os.environ:
        yield
        return
    recorder = Recorder(Channel())
    early_config.pluginmanager.register(recorder)
    early_config.pluginmanager.register(SeedPlugin(recorder.channel.seed))
    if TRACER.is_active:
        early_config.pluginmanager.register(TestSwitcher(recorder))
    if recorder.channel.runs_mutants:
        from .pytest_trials import TrialPlugin

        early_config.pluginmanager.register(TrialPlugin(recorder))
    if not recorder.channel.is_whole_commit:
        early_config.known_args_namespace.cov_fail_under = 0
    if recorder.channel.selection is not None:  # Nothing reads the coverage of a selection.
        # Unlike this, `--no-cov` makes pytest-cov crash on its `no_cover` marker.
        early_config.known_args_namespace.cov_source = []
    failure = (yield).excinfo
    conftest = failure and getattr(failure[1], "path", None)
    if conftest:
        cause = failure[1].__cause__ or failure[1]
        summary = traceback.format_exception_only(type(cause), cause)[-1]
        recorder.channel.open_log("pytest")
        recorder.channel.write_result(str(conftest), "", "failed", summary)
        recorder.channel.write_event("end", True)


class Recorder:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._root = Path()
        self._files: dict[str, str] = {}
        self._reports: dict[str, list[Any]] = {}
        self._retried: set[str] = set()
        self._deselected: dict[str, None] = {}
        self._deselection_channel = Channel()
        self._finished_count = 0
        self._is_interrupted = False

    def pytest_sessionstart(self, session: Any) -> None:
        config = session.config
        # `rootpath` needs pytest 6.1, and `rootdir` is absent under `-p no:legacypath`.
        self._root = Path(getattr(config, "rootpath", None) or config.rootdir)
        config.option.continue_on_collection_errors = True
        if self.channel.selection is not None:  # Every selected test needs a result.
            config.option.maxfail = 0
        # xdist's workers send their reports to the process that started them.
        if not hasattr(config, "workerinput") and not config.option.collectonly:
            self.channel.open_log("pytest")

    def pytest_collectstart(self, collector: Any) -> None:
        # Reset the environment only at collection: xdist's workers must inherit `PYTHONPATH`
        # from the controller, which never collects.
        if CONFIG_VARIABLE in os.environ:
            self.channel.remove_instrumentation()
        if isinstance(collector, pytest.File):
            self._files[collector.nodeid] = str(_get_path(collector))
            self.channel.write_event("begin", str(_get_path(collector)), "")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self, parent: Any) -> Generator[None, Any, None]:
        outcome = yield
        # pytest aborts if it cannot collect a node id that the command names.
        if self.channel.selection is not None and "::" not in " ".join(parent.config.args):
            for node in () if outcome.excinfo else outcome.get_result():
                is_package = isinstance(node, pytest.Package)
                if not is_package and not self.is_file_selected(node):
                    node.collect = list  # The file is not imported, so it cannot fail.

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        # A process that serves trials keeps its tests, since each trial has its own selection.
        if self.channel.selection is not None and not self.channel.trial_socket:
            items[:] = filter(self.is_selected, items)

    def pytest_deselected(self, items: list[Any]) -> None:
        for item in () if _is_called_by_project() else items:
            self._deselected[item.nodeid.partition("[")[0]] = None

    def pytest_collection_finish(self, session: Any) -> None:
        """Deselected tests have a separate log, because under xdist only workers see them."""
        worker = getattr(session.config, "workerinput", {}).get("workerid", "gw0")
        if self._deselected and worker == "gw0":
            self._deselection_channel.open_log("deselected")
            for file, name in map(self.split_nodeid, self._deselected):
                self._deselection_channel.write_result(file, name, "skipped")

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._record_result(report.nodeid, report.outcome, _format_message(report), None)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.channel.write_event("begin", *self.split_nodeid(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome == "rerun":
            self._retried.add(report.nodeid)
            self._reports.pop(report.nodeid, None)
            return
        self._reports.setdefault(report.nodeid, []).append(report)
        if report.when not in ("setup", "call"):  # teardown, or a worker's crash
            self._finish_test(report.nodeid)

    def _finish_test(self, nodeid: str) -> None:
        reports = self._reports.pop(nodeid)
        file, line_index = reports[0].location[:2]
        is_defined_in_suite = line_index is not None and nodeid.partition("::")[0] == file
        line = line_index + 1 if is_defined_in_suite else None
        # Only the reports of subtests have a `context`.
        phases = [report for report in reports if not hasattr(report, "context")]
        subtests = [report for report in reports if hasattr(report, "context")]
        for index, report in enumerate(subtests):
            parameters = [f"{name}={value}" for name, value in report.context.kwargs.items()]
            subtest_id = format_subtest_name(nodeid, index, report.context.msg, parameters)
            message = "" if report.passed else _format_message(report)
            self._record_result(subtest_id, report.outcome, message, line)
        # A test that fails only through its subtests has no result of its own.
        failures = [r for r in phases if r.failed and not _is_subtest_summary(r.longrepr)]
        unsuccessful = failures or [report for report in phases if report.skipped]
        if unsuccessful:
            first = unsuccessful[0]
            self._record_result(nodeid, first.outcome, _format_message(first), line)
        elif any(r.when == "call" for r in phases) and not any(r.failed for r in reports):
            self._record_result(nodeid, "passed", "", line)
        self._finished_count += 1

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        if not isinstance(excinfo.value, pytest.Session.Interrupted):
            self._is_interrupted = True

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.channel.write_event("error", f"crashed ({excinfo.exconly()[:200]})")

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            self.channel.write_marker("no-tests-found")
            if self.channel.selection is not None:
                session.exitstatus = pytest.ExitCode.OK
        is_stopped = bool(session.shouldfail or session.shouldstop)
        is_incomplete = self._finished_count < session.testscollected
        if is_stopped or session.testsfailed or not (self._is_interrupted or is_incomplete):
            self.channel.write_event("end", is_incomplete or is_stopped)

    def pytest_unconfigure(self) -> None:
        """Prepare for another `pytest.main()` in this process."""
        self.channel.restore_instrumentation()

    def is_file_selected(self, node: Any) -> bool:
        return self.channel.is_selected(_get_path(node))

    def is_selected(self, item: Any) -> bool:
        name = item.nodeid.partition("::")[2]
        # The gate rewrites paths and addresses in results, so such a name cannot be compared.
        # A trial selects by the names in the trace, which are not rewritten.
        is_normalized = ("/" in name or " at 0x" in name) and not self.channel.runs_mutants
        return self.channel.is_selected(_get_path(item), "" if is_normalized else name)

    def split_nodeid(self, nodeid: str) -> tuple[str, str]:
        file, _, name = nodeid.partition("::")
        if file not in self._files:
            self._files[file] = str(self._root / file)
        return self._files[file], name

    def _record_result(self, nodeid: str, outcome: str, message: str, line: int | None) -> None:
        retried = outcome == "passed" and nodeid in self._retried
        file, name = self.split_nodeid(nodeid)
        self.channel.write_result(file, name, outcome, message, line, retried)


class TestSwitcher:
    """Tells the tracer which test is running. Under xdist, only workers call these hooks."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        TRACER.switch_test(dumps(self._recorder.split_nodeid(item.nodeid)))
        yield
        TRACER.switch_test()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        """A fixture with a wider scope runs in the first test that uses it, but affects others."""
        test, is_shared = LOG.test, fixturedef.scope != "function"
        if is_shared:
            TRACER.switch_test()
        yield
        if is_shared:
            TRACER.switch_test(test)


def _is_called_by_project() -> bool:
    """Return whether the caller is project code, rather than pytest or an installed plugin.

    A project's hook may deselect tests based on the changed code, which could hide a failure.
    """
    frames = (frame for frame, _ in traceback.walk_stack(None))
    modules = ((frame.f_globals.get("__name__", ""), frame.f_code.co_filename) for frame in frames)
    file = next(file for name, file in modules if not name.startswith((__name__, "pluggy")))
    return not re.search(r"/(?:_pytest|site-packages|dist-packages)/", file)


def _is_subtest_summary(failure: object) -> bool:
    return isinstance(failure, str) and bool(re.match(r"contains \d+ failed subtest", failure))


def _get_path(node: Any) -> object:
    return getattr(node, "path", None) or node.fspath


def _format_message(report: Any) -> str:
    if report.skipped and hasattr(report, "wasxfail"):
        return f"xfail: {report.wasxfail}" if report.wasxfail else "xfail"
    if isinstance(report.longrepr, (tuple, list)):
        return re.sub(r"^Skipped:? ?", "", str(report.longrepr[2]))
    details = str(report.longrepr)
    doctest = re.search(
        r"(?m)^\d+ +(>>> .*)\n(?:\d+ +\.\.\..*\n)*(?=Expected|UNEXPECTED|Diff)", details
    )
    if doctest:
        return details[doctest.start(1) :]
    crash = getattr(report.longrepr, "reprcrash", None)
    exception_lines = re.findall(r"(?m)^E {3}(\w.*)", details)
    if crash and report.when != "collect":
        summary, details = crash.message, _remove_exception_text(details, crash.message)
    else:
        summary = "".join(exception_lines[-1:])
    summary = re.sub(r"^AssertionError: (?=assert )", "", summary)
    return f"{summary[:2000]}\n\n{details[-1900:]}"


def _remove_exception_text(details: str, summary: str) -> str:
    """Remove the last block of `E` lines from the traceback `details`, if `summary` has it."""
    blocks = list(re.finditer(r"(?m)(?:^E(?: .*)?(?:\n|\Z))+", details))
    if blocks and all(line[1:].strip() in summary for line in blocks[-1].group().splitlines()):
        return details[: blocks[-1].start()] + details[blocks[-1].end() :]
    return details
