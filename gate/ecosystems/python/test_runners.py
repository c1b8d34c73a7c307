"""pytest and unittest, instrumented through a `sitecustomize` module that loads their hooks."""

import marshal
import os
import posixpath
import re
import shlex
from collections import defaultdict

from gate.ecosystems.python.failures import is_failed_assertion
from gate.ecosystems.python.output import OUTPUT_DIALECT
from gate.ecosystems.python.sandbox import PYTHONPATH_OVERWRITE, SANDBOX_HOOK_DIRECTORY
from gate.execution.event_log import parse_event_logs
from gate.execution.reports.formats import parse_report
from gate.model.roles import FileRoles
from gate.model.runs import RunRequest, TestResult
from gate.model.test_id import TestId
from gate.model.tracing import ProbePlan
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import HOOK_CONFIG_VARIABLE, RANDOM_SEED, TRACE_VARIABLE, RunContext
from gate.plugins.tools import SupportEntry, TestRunner
from gate.support.process import ProcessResult

_LAUNCHERS = ("python", "python3", "pytest", "coverage", "uv", "poetry", "pdm", "hatch", "pipenv")
_CONFIG_FILES = (
    "pyproject.toml",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    "tox.ini",
    "setup.cfg",
)
_SITECUSTOMIZE = """\
import sys

if sys.version_info >= (3, 7):
    from _scoregate.startup import install_hooks

    install_hooks()
"""
_MARSHAL_VERSION = 4
"""Every supported Python reads this version."""
_FALLBACK_REPORT = "pytest.xml"


class PythonTestRunner(TestRunner):
    names = ("pytest", "py.test", "unittest")
    support = (
        SupportEntry(
            "pytest",
            "tests/test_cart.py::TestSums::test_a[1]",
            "a plugin, through `PYTHONPATH`",
            "6.2, 8.4, 9.2; xdist",
            selectable_units="files, tests",
            supports_test_evidence=True,
        ),
        SupportEntry(
            "unittest",
            "tests/test_cart.py::Sums::test_a",
            "a hook, through `PYTHONPATH`",
            "Python 3.7 to 3.15; Django",
            selectable_units="files, tests",
            supports_test_evidence=True,
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        (context.hook_import_directory / "sitecustomize.py").write_text(_SITECUSTOMIZE)
        context.prepend_to_variable("PYTHONPATH", str(context.hook_import_directory), os.pathsep)
        _preserve_python_path(context)
        if request.probes:
            _write_probes(context, request.probes)
        if request.mutation:  # Rewriting the assertions would take most of the start-up time.
            context.prepend_to_variable("PYTEST_ADDOPTS", "--assert=plain")
        context.environment.setdefault("PYTHONHASHSEED", str(RANDOM_SEED))  # the order of sets
        # If the plugin does not load, pytest writes a report, unless the project configures one.
        config = "".join(map(context.paths.read_text, _CONFIG_FILES))
        if not request.command.report and not re.search("junit-?xml", config + context.script):
            option = shlex.quote(f"--junitxml={context.scratch_directory / _FALLBACK_REPORT}")
            options = f"{option} --continue-on-collection-errors"
            context.prepend_to_variable("PYTEST_ADDOPTS", options)
        variables = f"PYTHONPATH,PYTEST_ADDOPTS,{HOOK_CONFIG_VARIABLE},{TRACE_VARIABLE}"
        context.prepend_to_variable("TOX_OVERRIDE", f"testenv.pass_env+={variables}", ";")

    def prepare_uninstrumented_run(self, context: RunContext) -> None:
        _preserve_python_path(context)

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        results = parse_event_logs(context, "pytest", "unittest")
        results.deselected = parse_event_logs(context, "deselected").tests or []
        if (report := context.scratch_directory / _FALLBACK_REPORT).exists():
            results.merge(parse_report(report, context.paths, [OUTPUT_DIALECT]))
            results.invocation_count += 1
            results.is_partial |= "! stopping after " in process.output
        return results

    def is_assertion_failure(self, test: TestResult, paths: PathResolver, roles: FileRoles) -> bool:
        return is_failed_assertion(test.message, paths, roles)

    def strip_parameters(self, test_id: TestId) -> TestId:
        if not test_id.suite.endswith(".py"):
            return test_id
        return TestId(test_id.suite, test_id.without_subtest.name.partition("[")[0])


def _write_probes(context: RunContext, probes: ProbePlan) -> None:
    """Write the input of `hooks/line_tracer.py`, in a format that needs no import to read."""
    lines_by_path: dict[str, dict[int, list[int]]] = defaultdict(dict)
    for number, statement in enumerate(probes.statements):
        for line in statement.lines if statement.runtime == "python" else ():
            lines_by_path[statement.path].setdefault(line, []).append(number)
    files: dict[str, list[object]] = {}
    for path, lines in lines_by_path.items():
        entry = (str(context.paths.root / path), lines)
        files.setdefault(posixpath.basename(path), []).append(entry)
    if files:
        data = marshal.dumps(files, _MARSHAL_VERSION)
        (context.scratch_directory / "python-probes").write_bytes(data)


def _preserve_python_path(context: RunContext) -> None:
    """Keep the hook directories on `PYTHONPATH`, which `PYTHONPATH=src pytest` would overwrite."""
    hook_directories = (str(context.hook_import_directory), str(SANDBOX_HOOK_DIRECTORY))
    entries = context.environment.get("PYTHONPATH", "").split(os.pathsep)
    path = os.pathsep.join(entry for entry in entries if entry in hook_directories)
    if not path:
        return
    if shlex.quote(path) == path:  # `path` is safe to insert inside or outside quotes.
        context.script = re.sub(PYTHONPATH_OVERWRITE, rf"\g<0>{path}:", context.script)
    # The shims cover the scripts that the command calls.
    context.preserve_in_variable("PYTHONPATH", path, os.pathsep, _LAUNCHERS)
