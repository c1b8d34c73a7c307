"""Maven and Gradle, through the JUnit reports that they write by default."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from gate.ecosystems.jvm.output import OUTPUT_DIALECT
from gate.execution.reports.compile_errors import parse_compile_errors
from gate.execution.reports.formats import parse_report
from gate.model.runs import RunRequest
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import RANDOM_SEED, RunContext
from gate.plugins.tools import SupportEntry, TestRunner
from gate.support.process import ProcessResult
from gate.support.shell import edit_arguments

_KEEP_GOING_OPTIONS = {
    "mvn": "--fail-at-end",
    "mvnw": "--fail-at-end",
    "gradle": "--continue",
    "gradlew": "--continue",
}
_GRADLE_SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")
_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts", *_GRADLE_SETTINGS_FILES)
_MAVEN_REPORTS = ("target/surefire-reports/TEST-*.xml", "target/failsafe-reports/TEST-*.xml")
_GRADLE_REPORTS = ("build/test-results/*/TEST-*.xml",)
_RANDOM_ORDER_SETTINGS = ("<runOrder>random", "runOrder=random", "Orderer.Random", "Orderer$Random")
_SEED_PROPERTIES = ("surefire.runOrder.random.seed", "junit.jupiter.execution.order.random.seed")
_START_MARKER = "jvm-started"
_COMPILE_ERROR = (
    r"(?m)^(?:\[ERROR\] |e: (?:file://)?|:[\w:-]+)?(/[^:\n]+\.(?:java|kt))"
    r":\[?(\d{1,9})(?:[,:]\d+\]?|: error:) (.*)"
)
_JVM_CRASH = r"The forked VM terminated without|Process 'Gradle Test Executor \d+' finished with"


class JvmTestRunner(TestRunner):
    names = tuple(_KEEP_GOING_OPTIONS)
    support = (
        SupportEntry(
            "Maven", "src/test/java/CartTest.java::total", "its JUnit reports", "3.8, 3.9"
        ),
        SupportEntry(
            "Gradle", "src/test/java/CartTest.java::total", "its JUnit reports", "4.4, 9.3"
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        directory = context.paths.root / request.command.cwd
        invokes_build_tool = re.search(rf"\b(?:{'|'.join(self.names)})\b", context.script)
        if not invokes_build_tool and not any((directory / name).exists() for name in _BUILD_FILES):
            return
        for program, option in _KEEP_GOING_OPTIONS.items():
            context.script = edit_arguments(context.script, [program], add=[option])
        _set_random_seed(context)
        # Gradle runs no tests while its earlier reports are up to date. Appending invalidates
        # them without deleting a file in the checkout.
        for report in _find_reports(context.paths, _GRADLE_REPORTS):
            with report.open("ab") as file:
                file.write(b"\n")
        (context.scratch_directory / _START_MARKER).touch()

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        results = ParsedReport()
        if not (start_marker := context.scratch_directory / _START_MARKER).exists():
            return results
        for report in _find_reports(context.paths, _MAVEN_REPORTS + _GRADLE_REPORTS):
            if report.stat().st_ctime_ns > start_marker.stat().st_ctime_ns:
                results.merge(parse_report(report, context.paths, [OUTPUT_DIALECT]))
                results.invocation_count = 1
        if not process.exit_code:
            return results
        if failures := parse_compile_errors(_COMPILE_ERROR, process.output, context.paths):
            results.merge(ParsedReport(failures, is_partial=True))
        if re.search(_JVM_CRASH, process.output):
            results.errors.append("the JVM ended before its tests did")
            results.is_partial = True
        if results.invocation_count and _has_skipped_modules(context, process.output):
            results.is_partial = True
        return results


def _set_random_seed(context: RunContext) -> None:
    """Every JVM prints `JAVA_TOOL_OPTIONS`, so set it only if the project uses a random order."""

    def is_mentioned(texts: Sequence[str]) -> bool:
        in_script = any(text in context.script for text in texts)
        return in_script or bool(context.paths.tree.find_files_containing(texts))

    if is_mentioned(_RANDOM_ORDER_SETTINGS):
        for name in _SEED_PROPERTIES:
            if not is_mentioned([name]):
                context.prepend_to_variable("JAVA_TOOL_OPTIONS", f"-D{name}={RANDOM_SEED}")


def _has_skipped_modules(context: RunContext, output: str) -> bool:
    if len(context.paths.find_by_name("pom.xml")) > 1:
        return "Reactor Summary" not in output or bool(re.search(r"(?m) SKIPPED$", output))
    settings = "".join(map(context.paths.read_text, _GRADLE_SETTINGS_FILES))
    return "include" in settings and "--continue" not in context.script


def _find_reports(paths: PathResolver, patterns: tuple[str, ...]) -> list[Path]:
    modules = {posixpath.dirname(file) for file in paths.find_by_name(*_BUILD_FILES)}
    # A Gradle subproject needs no build file.
    modules |= {path.partition("/src/")[0] for path in paths.tree.paths if "/src/test/" in path}
    files = {
        file.resolve()
        for module in modules
        for pattern in patterns
        for file in (paths.root / module).glob(pattern)
    }
    return sorted(
        file
        for file in files
        if file.is_file() and paths.get_relative_path(file) and not paths.is_tracked(file)
    )
