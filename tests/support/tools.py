"""The third-party tools that `tests/install-tools.sh` installs."""

import json
import os
import shlex
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from tests.support.project import ROOT

TOOLS_DIRECTORY = ROOT / ".tools"


def report_missing_tool(name):
    """Skip the current test, or fail it under CI=true, where a skip would go unnoticed."""
    reason = f"{name} is not installed: run `make tools`, or `make tools-slow` for a slow test"
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def find_node_modules():
    """Return the test runners and the other tools from npm.

    `GATE_NODE_MODULES` names other versions of the runners.
    """
    libraries = (
        os.environ.get("GATE_NODE_MODULES") or TOOLS_DIRECTORY / "npm-libraries/node_modules"
    )
    directories = Path(libraries), TOOLS_DIRECTORY / "npm-programs/node_modules"
    if not all(directory.is_dir() for directory in directories):
        report_missing_tool("The tools' node_modules")
    return directories


def link_node_modules(project, *packages):
    """Give `project` a launcher for each tool from npm, and install the libraries in `packages`.

    Each sandbox copies the installed libraries, which takes seconds for all of them.
    """
    libraries, programs = find_node_modules()
    modules = project.root / "node_modules"
    (modules / ".bin").mkdir(parents=True)
    for name in _list_dependencies(libraries, packages):
        # For a symlink, a sandbox would also copy the libraries next to its target.
        shutil.copytree(libraries / name, modules / name, symlinks=True)
    for program in (*programs.glob(".bin/*"), *libraries.glob(".bin/*")):
        launcher = modules / ".bin" / program.name
        launcher.unlink(missing_ok=True)
        if program.name in packages:
            launcher.symlink_to(program.readlink())
        else:
            launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n')
            launcher.chmod(0o755)


def _list_dependencies(modules, packages):
    """Return the top-level packages in `modules` that `packages` need, including themselves."""
    dependencies = defaultdict(set)
    for path, entry in json.loads((modules / ".package-lock.json").read_bytes())[
        "packages"
    ].items():
        top_level_name = path.split("node_modules/")[1].rstrip("/")
        for key in ("dependencies", "optionalDependencies", "peerDependencies"):
            dependencies[top_level_name].update(entry.get(key, ()))
    names, pending = set(), set(packages)
    while pending:
        names |= pending
        pending = {dependency for name in pending for dependency in dependencies[name]} - names
    return [name for name in names if (modules / name).is_dir()]


def find_debian_path(path, interpreter, directory="debian"):
    """Return `path` below `/usr` of the Debian packages in `directory`. `interpreter` runs it."""
    location = TOOLS_DIRECTORY / directory / "usr" / path
    if not location.exists() or not shutil.which(interpreter):
        report_missing_tool(f"{interpreter} or Debian's {path}")
    return location
