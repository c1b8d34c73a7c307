"""Provide Node and the package managers."""

import os
import re
from functools import partial
from pathlib import Path

from gate.ecosystems.javascript.package_managers import format_manager_install
from gate.model.tree import FileTree
from gate.plugins.ci_setup import CiSetup, Environment, SetupAction
from gate.plugins.project import Project
from gate.plugins.runtime_versions import VersionSources, format_version
from gate.support.documents import get_mapping

_LATEST_SERIES = (26,)
_LTS_VERSIONS = {"gallium": 16, "hydrogen": 18, "iron": 20, "jod": 22, "krypton": 24}
_VERSION_FILES = (".nvmrc", ".node-version")
_VERSION_SOURCES = VersionSources(
    ("node", "nodejs"), _VERSION_FILES, "actions/setup-node", "node-version", 1
)


def _select_version(project: Project) -> str:
    if alias := re.match(r"lts/(\S+)", project.read_text(*_VERSION_FILES)):
        return str(_LTS_VERSIONS.get(alias[1].lower(), _LATEST_SERIES[0]))
    package = project.read_document("package.json")
    version_range = get_mapping(package, "volta").get("node") or get_mapping(
        package, "engines"
    ).get("node")
    return format_version(
        _VERSION_SOURCES.select_series(project, str(version_range), _LATEST_SERIES)
    )


def _format_node_step(tree: FileTree) -> str:
    revision = "820762786026740c76f36085b0efc47a31fe5020 # v7.0.0"
    version = _select_version(Project(tree))
    return SetupAction("node", revision, version, _VERSION_FILES).format_step(tree)


def _isolate_global_installs(
    environment: Environment, directory: Path, _project: Project | None
) -> Environment:
    prefix = directory / "npm"
    search_path = f"{prefix / 'bin'}{os.pathsep}{environment['PATH']}"
    return {**environment, "npm_config_prefix": str(prefix), "PATH": search_path}


def _create_manager_setup(name: str, tool_pattern: str) -> CiSetup:
    format_install = partial(format_manager_install, name)

    def format_step(tree: FileTree) -> str:
        script = format_install(Project(tree))
        return f"- run: {script} # zizmor: ignore[adhoc-packages]\n"

    return CiSetup(tool_pattern, format_step, format_install=format_install)


CI_SETUPS = (
    CiSetup(
        "node|npm|npx",
        _format_node_step,
        dependent_tool_pattern="pnpm|yarn|bunx?|node_modules",
        list_packages=lambda project: [f"nodejs={_select_version(project)}"],
        isolate_installs=_isolate_global_installs,
    ),
    _create_manager_setup("pnpm", "pnpm"),
    _create_manager_setup("yarn", "yarn"),
    _create_manager_setup("bun", "bunx?"),
)
