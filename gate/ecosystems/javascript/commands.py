"""Detects the commands of a Node project that uses npm, pnpm, Yarn or Bun."""

import posixpath
import re
import shlex
from collections.abc import Container, Iterator

from gate.ecosystems.javascript.build_output import has_tests_of_build_output, is_workspace_root
from gate.ecosystems.javascript.package_managers import PackageManager, detect_package_manager
from gate.ecosystems.javascript.package_scripts import read_package_scripts
from gate.ecosystems.javascript.scripts import PACKAGE_SCRIPT_PREFIX
from gate.model.policy import Command
from gate.model.scripts import DeclaredCommand
from gate.plugins.project import Project
from gate.plugins.scripts import create_command, is_stage_declared
from gate.support.documents import get_mapping

_TEST_RUNNERS = ("vitest", "jest", "mocha")
_BUN_TEST_FILE = r"[._](?:test|spec)\.[cm]?[jt]sx?$"
_COMPILER_TOOLS = ("build", "compile", "tsc")
_OXLINT_SETTINGS = (".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts")
_ESLINT_SETTINGS = (
    *(f"eslint.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts", "cts")),
    *(f".eslintrc{suffix}" for suffix in ("", ".js", ".cjs", ".json", ".yml", ".yaml")),
)


def detect_commands(project: Project) -> Iterator[Command]:
    if not project.has_any("package.json"):
        return
    manager = detect_package_manager(project)
    checks = [c for c in project.declared_commands if c.stage != "build"]
    commands = [create_command(project, check, _add_launcher(check, manager)) for check in checks]
    defaults = _detect_default_commands(project, manager)
    commands += [command for command in defaults if not is_stage_declared(project, command.stage)]
    if commands:
        root = _find_install_root(project, manager)
        root_path = posixpath.relpath(root.directory, project.directory)
        yield Command("setup", manager.format_install(root), cwd=root_path)
        yield from _detect_build_commands(project, manager)
        yield from commands


def _find_install_root(project: Project, manager: PackageManager) -> Project:
    """Return the workspace that `project` is a member of, or else `project`."""
    if project.has_any(*manager.lock_files):
        return project
    return next(filter(is_workspace_root, project.list_ancestors()), project)


def _add_launcher(command: DeclaredCommand, manager: PackageManager) -> str:
    if command.text.startswith(PACKAGE_SCRIPT_PREFIX):
        name, _, arguments = command.text.removeprefix(PACKAGE_SCRIPT_PREFIX).partition(" ")
        return manager.format_script_call(name, arguments)
    is_runtime = command.text.split()[0] in ("node", "bun")
    return command.text if is_runtime else manager.binary_prefix + command.text


def _detect_build_commands(project: Project, manager: PackageManager) -> Iterator[Command]:
    """Yield the code generators that run before a check, and a build whose output a check reads."""
    builds = [command for command in project.declared_commands if command.stage == "build"]
    compilers = [command for command in builds if command.tool in _COMPILER_TOOLS]
    may_build = compilers or "build" in read_package_scripts(project)
    needs_output = may_build and (
        (compilers and is_workspace_root(project)) or has_tests_of_build_output(project)
    )
    for command in builds:
        if needs_output or command not in compilers:
            yield create_command(project, command, _add_launcher(command, manager))
    if needs_output and not compilers:
        yield Command("build", manager.format_script_call("build"))


def _detect_default_commands(project: Project, manager: PackageManager) -> Iterator[Command]:
    package, prefix = project.read_document("package.json"), manager.binary_prefix
    dependencies = get_mapping(package, "dependencies") | get_mapping(package, "devDependencies")
    if test_command := _detect_test_runner(project, manager, dependencies):
        yield Command("test", test_command)
    if "eslint" in dependencies and (
        "eslintConfig" in package or project.has_any(*_ESLINT_SETTINGS)
    ):
        yield Command("lint", f"{prefix}eslint .")
    if "oxlint" in dependencies and project.has_any(*_OXLINT_SETTINGS):
        yield Command("lint", f"{prefix}oxlint")
    biome_settings = project.read_text("biome.json", "biome.jsonc")
    if "@biomejs/biome" in dependencies and biome_settings:
        subcommand = "check" if '"formatter"' in biome_settings else "lint"
        yield Command("lint", f"{prefix}biome {subcommand} .")
    if "typescript" in dependencies:
        yield from (Command("typecheck", prefix + tsc) for tsc in _detect_tsc_commands(project))


def _detect_test_runner(
    project: Project, manager: PackageManager, dependencies: Container[str]
) -> str | None:
    if workspace_command := _detect_workspace_tests(project, manager, dependencies):
        return workspace_command
    if runner := next((name for name in _TEST_RUNNERS if name in dependencies), None):
        return manager.binary_prefix + runner
    # With a `test` script that was not taken, the test files belong to another runner.
    uses_bun_runner = manager.name == "bun" and "test" not in read_package_scripts(project)
    if uses_bun_runner and any(re.search(_BUN_TEST_FILE, p) for p in project.list_files()):
        return "bun test"
    return None


def _detect_workspace_tests(
    project: Project, manager: PackageManager, dependencies: Container[str]
) -> str | None:
    """Return the command that runs the `test` script of each package of a workspace."""
    if "turbo" in dependencies and '"test":' in project.read_text("turbo.json", "turbo.jsonc"):
        return f"{manager.binary_prefix}turbo run test"
    if manager.name != "pnpm" or not is_workspace_root(project):
        return None
    manifests = (path for path in project.list_files() if path.endswith("/package.json"))
    scripts = (get_mapping(project.read_document(p), "scripts") for p in manifests)
    return "pnpm --recursive test" if any("test" in names for names in scripts) else None


def _detect_tsc_commands(project: Project) -> list[str]:
    settings = project.read_text("tsconfig.json")
    if not re.search(r'"files"\s*:\s*\[\s*\]', settings) or '"include"' in settings:
        return ["tsc --noEmit"] if settings else []
    # With a tsconfig that has only project references, tsc would check nothing and pass.
    references = re.findall(r'"path"\s*:\s*"([^"]+)"', settings)
    return [f"tsc --noEmit -p {shlex.quote(path)}" for path in references]
