"""Traces the changed statements of Python code with `sys.monitoring`.

Only code objects with a changed line get line events, and a line reports once per test, so other
code runs at full speed. It coexists with coverage.py and debuggers, which use other tool ids.
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys
from io import FileIO
from os import stat
from types import CodeType

from .trace_log import LOG, NO_TEST

_UNRESERVED_TOOL_IDS = (4, 3)


def acquire_tool_id() -> int | None:
    """Return None if `sys.monitoring` is missing, as before Python 3.12, or has no free id."""
    for tool_id in _UNRESERVED_TOOL_IDS if hasattr(sys, "monitoring") else ():
        if not sys.monitoring.get_tool(tool_id):
            sys.monitoring.use_tool_id(tool_id, "scoregate")
            return tool_id
    return None


class LineTracer:
    def __init__(self) -> None:
        self.is_active = False
        """Whether this process is traced, or may execute mutants."""
        self._tool_id = -1
        self._status: tuple[str, ...] = ()
        """The event to log when the first test starts."""
        self._files: dict[str, list[tuple[str, dict[int, list[int]]]]] = {}
        """By file name, each changed file's path and the statement numbers on each line."""
        self._statements_by_file: dict[str, dict[int, list[int]]] = {}
        self._executed_code: dict[int, CodeType] = {}
        self._hits: list[int] = []
        self._is_buffered = False

    def start(self) -> None:
        if os.access(f"{LOG.directory}/mutants.marker", os.F_OK):
            from . import python_mutants

            vars(builtins)["__scoregate__"] = python_mutants
            self.is_active = True
            return
        try:
            with FileIO(f"{LOG.directory}/python-probes") as file:
                self._files = marshal.loads(file.read())
        except OSError:  # The change has no Python statements.
            return
        self.is_active = True
        tool_id = acquire_tool_id()
        if tool_id is None:
            self._status = ("untraced", '"python"', '"tracing needs Python 3.12 or later"')
            return
        self._tool_id, self._status = tool_id, ("runner", '"python"')
        events = sys.monitoring.events
        sys.monitoring.register_callback(tool_id, events.PY_START, self._handle_start)
        sys.monitoring.register_callback(tool_id, events.LINE, self._handle_line)
        sys.monitoring.set_events(tool_id, events.PY_START)
        os.register_at_fork(after_in_child=self._handle_fork)

    def switch_test(self, test: str = NO_TEST) -> None:
        """Attribute the next statements to `test`, the JSON of its file and name."""
        if not self.is_active:
            return
        if self._status:
            LOG.write_event(*self._status)
            self._status = ()
        self._flush()
        self._enable_lines()
        self._is_buffered = test != NO_TEST
        LOG.set_test(test)

    def _handle_start(self, code: CodeType, _offset: int) -> object:
        file = code.co_filename
        if file not in self._statements_by_file:
            self._statements_by_file[file] = self._find_statements(file)
        statements = self._statements_by_file[file]
        if statements and any(line in statements for _, _, line in code.co_lines()):
            sys.monitoring.set_local_events(self._tool_id, code, sys.monitoring.events.LINE)
        return sys.monitoring.DISABLE

    def _handle_line(self, code: CodeType, line: int) -> object:
        self._executed_code[id(code)] = code
        self._hits += self._statements_by_file[code.co_filename].get(line, ())
        if not self._is_buffered:
            self._flush()
        return sys.monitoring.DISABLE

    def _handle_fork(self) -> None:
        self._is_buffered = False  # The child exits without ending the test.

    def _flush(self) -> None:
        hits, self._hits = self._hits, []
        if hits:
            LOG.write_event("hit", LOG.test, hits)

    def _enable_lines(self) -> None:
        """Undo `DISABLE`. Unlike `restart_events`, this affects no other code and no other tool."""
        while self._executed_code:
            _, code = self._executed_code.popitem()
            sys.monitoring.set_local_events(self._tool_id, code, 0)
            sys.monitoring.set_local_events(self._tool_id, code, sys.monitoring.events.LINE)

    def _find_statements(self, file: str) -> dict[int, list[int]]:
        for path, statements in self._files.get(file.rpartition("/")[2], ()):
            try:
                if _is_same_file(file, path):
                    return statements
            except OSError:
                continue
        return {}


def _is_same_file(loaded_file: str, path: str) -> bool:
    """Return whether `loaded_file` is `path`, or an installed copy of it, as under tox."""
    _, separator, package_path = loaded_file.rpartition("-packages/")
    if separator and path.endswith(f"/{package_path}"):
        with FileIO(loaded_file) as copy, FileIO(path) as original:
            return copy.read() == original.read()
    return os.path.samestat(stat(loaded_file), stat(path))  # noqa: PTH116 (slow import)


TRACER = LineTracer()
