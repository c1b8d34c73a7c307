"""Decides whether a project's checks need its build."""

import posixpath
import re

from gate.ecosystems.javascript.package_scripts import read_package_scripts
from gate.plugins.project import Project

_ENTRY_POINT_FIELDS = ("main", "module", "exports", "bin")
_OUTPUT_DIRECTORIES = ("dist", "build", "out", "lib")


def is_workspace_root(project: Project) -> bool:
    package = project.read_document("package.json")
    return "workspaces" in package or "packages:" in project.read_text("pnpm-workspace.yaml")


def has_tests_of_build_output(project: Project) -> bool:
    """Return whether a test imports an untracked output directory, or the package's entry point."""
    package = project.read_document("package.json")
    entry_points = str([package.get(name) for name in _ENTRY_POINT_FIELDS])
    untracked = [
        name
        for name in _OUTPUT_DIRECTORIES
        if project.resolve_path(name) not in project.tree.directories
    ]
    directories = "|".join(untracked)
    if not directories:
        return False
    if re.search(
        rf"(?<![\w/-])(?:\./)?(?:{directories})/", read_package_scripts(project).get("test", "")
    ):
        return True
    specifiers = [rf"(?:\.\.?/)+(?:{directories})(?:/[^'\"]*)?"]
    if re.search(rf"'(?:\./)?(?:{directories})/", entry_points):
        specifiers += [re.escape(str(package.get("name"))), r"\.\./?"]
    statement = re.compile(rf"""(?:from|require\(|import\()\s*['"]({"|".join(specifiers)})['"]""")
    for path in filter(project.roles.is_test_module, project.list_files()):
        for specifier in statement.findall(project.read_text(path)):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), specifier))
            if not specifier.startswith(".") or target.partition("/")[0] in (".", *untracked):
                return True
    return False
