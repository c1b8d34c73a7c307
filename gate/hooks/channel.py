"""A hook's channel to the gate: it reads the hook configuration, and writes an event log."""

from __future__ import annotations

import os
import time
from functools import lru_cache
from json import dumps, loads
from os import write  # Bound at import, because tests patch `os` and `json`.
from pathlib import Path

CONFIG_VARIABLE = "SCOREGATE_HOOK_CONFIG"

_OWN_VARIABLES = (CONFIG_VARIABLE, "SCOREGATE_TRACE")


class Channel:
    def __init__(self) -> None:
        self.is_forked_trial = False
        self._saved_environment: dict[str, str] = {}
        self._log_descriptor = -1
        self._get_real_path = lru_cache(maxsize=None)(os.path.realpath)
        self.load_config(os.environ[CONFIG_VARIABLE])

    def load_config(self, path: str) -> None:
        config_file = Path(path)
        config = loads(config_file.read_bytes())
        self.selection: dict[str, list[str]] | None = config["selection"]
        """The selected test names by real path. An empty list selects the whole suite."""
        self.runs_tests: bool = config["runsTests"]
        self.runs_mutants: bool = config["runsMutants"]
        self.is_whole_commit: bool = config["isWholeCommit"]
        """If false, the run is not held to a coverage threshold."""
        self.seed: int = config["seed"]
        self.trial_socket: str | None = config.get("trialSocket")
        """If set, the runner offers its invocation to the gate instead of running tests."""
        self.stops_at_failure: bool = config.get("stopsAtFailure", False)
        self._prepended_values: list[list[str]] = config["prependedValues"]
        self._directory = config_file.parent

    def is_selected(self, file: object, name: str = "") -> bool:
        """Return whether the test `name` is selected, or without `name`, any test of `file`."""
        if self.selection is None:
            return True
        selected_names = self.selection.get(self._get_real_path(str(file)))
        if not selected_names or not name:
            return selected_names is not None
        return any(
            name == selected or name.startswith((f"{selected}::", f"{selected}["))
            for selected in selected_names
        )

    def remove_instrumentation(self, *variables: str) -> None:
        """Reset `variables`, by default all, so that runners started by tests are not recorded."""
        own_values = ([name, os.environ.get(name, ""), ""] for name in _OWN_VARIABLES)
        for name, value, separator in [*self._prepended_values, *own_values]:
            if name in os.environ and (not variables or name in variables):
                self._saved_environment.setdefault(name, os.environ[name])
                _remove_from_variable(name, value, separator)

    def restore_instrumentation(self) -> None:
        os.environ.update(self._saved_environment)
        self._saved_environment.clear()

    def open_log(self, tool: str) -> Path:
        file = self._directory / f"{tool}-{time.time_ns() // 10**6}-{os.getpid()}-{id(self)}.log"
        self._log_descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        return file

    def write_marker(self, name: str) -> None:
        """See `RunContext.has_marker` for the names."""
        (self._directory / f"{name}.marker").touch()

    def write_bytes(self, data: bytes) -> None:
        if self._log_descriptor >= 0:
            write(self._log_descriptor, data)

    def write_event(self, *fields: object) -> None:
        self.write_bytes(f"{dumps(fields)}\n".encode())

    def write_result(
        self,
        file: str,
        name: str,
        outcome: str,
        message: str = "",
        line: int | None = None,
        retried: bool = False,
    ) -> None:
        self.write_event("test", file, name, outcome, message, line, retried)


def format_subtest_name(test_name: str, index: int, message: object, parameters: list[str]) -> str:
    """The gate parses this format. A subtest without a message or parameters gets its index."""
    label = ", ".join([str(message)] * (message is not None) + parameters) or f"#{index}"
    return f"{test_name}::[subtest {label}]"


def _remove_from_variable(name: str, value: str, separator: str) -> None:
    remainder = os.environ.pop(name, "")
    for text in (value + separator, separator + value, value):
        remainder = remainder.replace(text, "")
    if remainder:
        os.environ[name] = remainder
