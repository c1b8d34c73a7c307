"""Makes pytest run mutants: in one process, and forked after collection."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from .fork_server import serve_trials

if TYPE_CHECKING:
    from .pytest_plugin import Recorder


class TrialPlugin:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._channel = recorder.channel
        self._skipped_files: list[Any] = []

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        config.option.numprocesses = 0  # disables xdist
        config.option.tbstyle = "native"  # the fastest style that names the failing file
        yield

    def pytest_collectstart(self, collector: Any) -> None:
        if "collect" in vars(collector):  # See `Recorder.pytest_collect_file`.
            self._skipped_files.append(collector)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        if self._channel.trial_socket and not session.config.option.collectonly:
            serve_trials(self._channel, lambda: self._collect_skipped_files(session))
            self._channel.open_log("pytest")
            session.items[:] = filter(self._recorder.is_selected, session.items)
            session.testscollected = len(session.items)
        session.config.option.maxfail = int(self._channel.stops_at_failure)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        if self._channel.is_forked_trial:
            os._exit(0)

    def _collect_skipped_files(self, session: Any) -> None:
        """Add the tests of the files that are now selected to `session.items`.

        `perform_collect` would create new directory nodes, which lack their conftests' fixtures.
        """
        files, self._skipped_files = self._skipped_files, []
        items = []
        for file in files:
            if self._recorder.is_file_selected(file):
                del file.collect
                items += session.genitems(file)
        config = session.config
        config.hook.pytest_collection_modifyitems(session=session, config=config, items=items)
        session.items += items
