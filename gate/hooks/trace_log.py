"""Logs the statements and mutants that a Python process executes, and for which test.

Every Python process of a traced command loads this module, so it imports little. The events are
described in `gate/execution/evidence/trace_log.py`.
"""

from __future__ import annotations

import os
from os import close, getpid, putenv, write  # Bound at import, because tests patch `os`.
from os import open as open_descriptor

DIRECTORY_VARIABLE = "SCOREGATE_TRACE"
TEST_VARIABLE = "SCOREGATE_TEST"
NO_TEST = "null"

_HOOK_DIRECTORY = __file__.rsplit(os.sep, 2)[0]
_INSTRUMENTATION_VARIABLES = (DIRECTORY_VARIABLE, "SCOREGATE_HOOK_CONFIG")
"""An environment with one of these belongs to this check already, or to one that a test runs."""
_MAX_TEST_ID_LENGTH = 4000
_ISOLATED_PYTHON = (
    r"python[\d.]*t?(?:[\s'\",)]+-(?:[WX][\s'\",]*[\w:=.]+|[bBdOPqsuv]+))*"
    r"[\s'\",)]+-[bBdOPqsuv]*[EIS]"
)
"""Occurs in the text of a command whose interpreter does not load the hooks from `PYTHONPATH`."""


class TraceLog:
    def __init__(self) -> None:
        self.directory = os.environ.get(DIRECTORY_VARIABLE, "")
        self.test = os.environ.get(TEST_VARIABLE, NO_TEST)
        """The JSON of the running test's file and name."""
        self._has_patched_popen = False

    def write_event(self, name: str, *fields: object) -> None:
        """Each field's `str` must be JSON. The file is never left open, since tests may notice."""
        line = f'["{name}", {", ".join(map(str, fields))}]\n'
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        try:
            descriptor = open_descriptor(f"{self.directory}/trace-{getpid()}.log", flags)
            try:
                write(descriptor, line.encode())
            finally:
                close(descriptor)
        except OSError:  # The process limited its privileges or file size, or outlived the run.
            return

    def set_test(self, test: str) -> None:
        """Attribute the next events to `test`, including those of new child processes."""
        self.test = test if len(test) <= _MAX_TEST_ID_LENGTH else NO_TEST
        self._export_variables()
        if not self._has_patched_popen:
            self._has_patched_popen = True
            self._patch_popen()

    def _export_variables(self) -> None:
        """`putenv` reaches child processes, but does not change `os.environ`, which tests read."""
        for name, value in self._create_variables(os.environ.get("PYTHONPATH", "")).items():
            putenv(name, value)

    def _create_variables(self, python_path: str) -> dict[str, str]:
        return {
            DIRECTORY_VARIABLE: self.directory,
            TEST_VARIABLE: self.test,
            "PYTHONPATH": os.pathsep.join(filter(None, (_HOOK_DIRECTORY, python_path))),
        }

    def _patch_popen(self) -> None:
        """Add the variables to an environment that a test passes, and log an untraceable child."""
        import re
        from functools import wraps
        from subprocess import Popen

        initialize = Popen.__init__

        @wraps(initialize)
        def initialize_traced(*args, **kwargs):  # type: ignore[no-untyped-def]
            if re.search(_ISOLATED_PYTHON, str(args[1:2] or kwargs.get("args"))):
                self.write_event("untraced", '"python"', '"a test starts Python in isolated mode"')
            environment = kwargs.get("env")
            if environment is None:
                self._export_variables()
            elif not any(name in environment for name in _INSTRUMENTATION_VARIABLES):
                python_path = os.fsdecode(environment.get("PYTHONPATH", ""))
                kwargs["env"] = {**environment, **self._create_variables(python_path)}
            initialize(*args, **kwargs)

        Popen.__init__ = initialize_traced  # type: ignore[method-assign]


LOG = TraceLog()
