"""npm, Yarn, pnpm and Turborepo, which run one script in each package of a workspace."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable
from typing import Any

from msgspec import Struct

from gate.ecosystems.javascript.manifests import DEPENDENCY_FIELDS
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import HOOKS_DIRECTORY, RunContext
from gate.plugins.tools import ChildScript, WorkspaceTool
from gate.support.documents import get_mapping

_NPM_WORKSPACES = r"\bnpm\b[^;&|\n]* (?:--workspaces?|-ws?)\b"
_NPM_FAILED_SCRIPT = r"Lifecycle script `(\S+)` failed"
_NPM_FAILED_PACKAGE = r"(?m)^npm (?:error|ERR!) +(?:in )?workspace:? (\S+)"
_YARN_WORKSPACES = r"\byarn\S* workspaces (?:foreach|run)\b"
_PNPM_FAILURE_COUNT = r'"pnpm recursive run" failed in (\d+) package|^Summary: (\d+) fails'
_PNPM_FAILED_SCRIPT = r"(?m)^\S+ (\S+): Failed$"
_TURBO_FAILED_TASKS = r"(?m)^ *Failed: {4}(.+)"
_TURBO_DEPENDENCIES = r'"dependsOn"\s*:\s*\[([^\]]*)'
_PENDING_TASKS = [ChildScript("", has_pending_tasks=True)]


class _Package(Struct, frozen=True):
    name: str
    scripts: dict[str, Any]
    dependencies: frozenset[str]


class _Workspace:
    """The packages of a repository, and the results of one run in each of them."""

    def __init__(self, paths: PathResolver, results: ParsedReport) -> None:
        self.packages = {
            posixpath.dirname(path): _parse_package(paths.read_text(paths.root / path))
            for path in paths.find_by_name("package.json")
        }
        tests = results.tests or ()
        diagnostic_paths = [entry.path for entry in results.diagnostics or () if entry.path]
        failed_suites = [test.suite for test in tests if test.outcome == "failed"]
        self.failed_directories = self._find_directories(failed_suites + diagnostic_paths)
        self.reported_directories = self.failed_directories | self._find_directories(
            {test.suite for test in tests}
        )

    def list_failed_scripts(self, names: Collection[str], task_count: int) -> list[ChildScript]:
        """Return the scripts `names` of the packages with failures."""
        if task_count > len(self.failed_directories):
            return _PENDING_TASKS  # A task failed without a result that can be compared.
        scripts = (self.packages[directory].scripts for directory in self.failed_directories)
        return [ChildScript(str(entries.get(name, ""))) for entries in scripts for name in names]

    def has_unreported_dependent(self, script_names: Collection[str]) -> bool:
        """Return whether a package that depends on a failed one has a script but no results."""
        blocked = set(self.failed_directories)
        while True:
            names = {self.packages[directory].name for directory in blocked}
            dependents = {d for d, package in self.packages.items() if package.dependencies & names}
            if dependents <= blocked:
                break
            blocked |= dependents
        unreported = (self.packages[directory] for directory in blocked - self.reported_directories)
        return any(name in package.scripts for package in unreported for name in script_names)

    def _find_directories(self, paths: Iterable[str]) -> set[str]:
        """Return the directory of the innermost package of each of `paths`."""
        directories = set()
        for path in paths:
            while path not in self.packages and path.strip("/"):
                path = posixpath.dirname(path)
            directories.add(path)
        return directories & self.packages.keys()


def _parse_package(text: str) -> _Package:
    try:
        manifest = get_mapping(json.loads(text))
    except ValueError, RecursionError:
        manifest = {}
    dependencies = (name for key in DEPENDENCY_FIELDS for name in get_mapping(manifest, key))
    return _Package(
        str(manifest.get("name")), get_mapping(manifest, "scripts"), frozenset(dependencies)
    )


def _resolve_npm_and_yarn_tasks(
    context: RunContext, output: str, results: ParsedReport
) -> list[ChildScript]:
    root_scripts = _parse_package(context.paths.read_text("package.json")).scripts
    named_scripts = (str(root_scripts.get(word, "")) for word in context.script.split())
    scripts = "\n".join([context.script, *named_scripts])
    if "npm " in output and (failed_packages := set(re.findall(_NPM_FAILED_PACKAGE, output))):
        names = set(re.findall(_NPM_FAILED_SCRIPT, output))
        return _Workspace(context.paths, results).list_failed_scripts(names, len(failed_packages))
    # Yarn, and npm with `--silent`, do not say which packages failed.
    return _PENDING_TASKS if re.search(f"{_NPM_WORKSPACES}|{_YARN_WORKSPACES}", scripts) else []


def _prepare_pnpm(context: RunContext) -> None:
    if context.paths.find_by_name("pnpm-workspace.yaml"):
        # pnpm 10 and earlier read npm's variables.
        context.environment |= {"pnpm_config_bail": "false", "npm_config_bail": "false"}


def _resolve_pnpm_tasks(
    context: RunContext, output: str, results: ParsedReport
) -> list[ChildScript]:
    if "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL" in output:
        return _PENDING_TASKS
    counts = re.findall(_PNPM_FAILURE_COUNT, output, re.MULTILINE) if " fail" in output else []
    if not counts:
        return []
    # pnpm names the scripts only if it runs several at once.
    names = set(re.findall(_PNPM_FAILED_SCRIPT, output)) or {"test"}
    workspace = _Workspace(context.paths, results)
    if workspace.has_unreported_dependent(names):
        return _PENDING_TASKS
    return workspace.list_failed_scripts(names, sum(int("".join(count)) for count in counts))


def _prepare_turbo(context: RunContext) -> None:
    if context.paths.find_by_name("turbo.json", "turbo.jsonc"):
        # The strict mode hides the hooks' variables, and a cached task records no results.
        context.environment |= {"TURBO_ENV_MODE": "loose", "TURBO_CACHE": "local:,remote:"}
        hook = json.dumps(str(HOOKS_DIRECTORY / "turbo.cjs"), ensure_ascii=False)
        context.prepend_to_variable("NODE_OPTIONS", f"--require {hook}")


def _resolve_turbo_tasks(
    context: RunContext, output: str, results: ParsedReport
) -> list[ChildScript]:
    paths = context.paths
    files = paths.find_by_name("turbo.json", "turbo.jsonc")
    tasks = files and re.findall(r"[^\s,]+", " ".join(re.findall(_TURBO_FAILED_TASKS, output)))
    if not tasks:
        return []
    settings = "".join(paths.read_text(paths.root / file) for file in files)
    prerequisites = re.findall(r'([^"#^]+)"', "".join(re.findall(_TURBO_DEPENDENCIES, settings)))
    names = {task.rpartition("#")[2] for task in tasks}
    # The summary does not count the tasks that never started.
    if not context.has_marker("continues-after-failure") or not names.isdisjoint(prerequisites):
        return _PENDING_TASKS
    return _Workspace(paths, results).list_failed_scripts(names, len(tasks))


WORKSPACE_TOOLS = (
    WorkspaceTool(lambda _context: None, _resolve_npm_and_yarn_tasks),
    WorkspaceTool(_prepare_pnpm, _resolve_pnpm_tasks),
    WorkspaceTool(_prepare_turbo, _resolve_turbo_tasks),
)
