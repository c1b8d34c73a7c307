"""Detects the test commands of a .NET solution or project."""

import re
import shlex
from collections.abc import Iterator

from gate.model.policy import Command
from gate.plugins.project import Project

_PROJECT_SUFFIXES = (".csproj", ".fsproj", ".vbproj")
_TEST_PROJECT = r"(?i)Microsoft\.NET\.Test\.Sdk|<IsTestProject>true|\b(?:xunit|nunit|mstest|tunit)"


def detect_commands(project: Project) -> Iterator[Command]:
    entry_points = project.list_names((".sln", ".slnx", *_PROJECT_SUFFIXES))
    if not entry_points:
        return
    build_files = (p for p in project.list_files() if p.endswith((*_PROJECT_SUFFIXES, ".props")))
    if not any(re.search(_TEST_PROJECT, project.read_text(path)) for path in build_files):
        return
    # Without an argument, `dotnet test` rejects a directory that has several of these files.
    entry_point = min(entry_points, key=lambda name: (name.endswith(_PROJECT_SUFFIXES), len(name)))
    argument = f" {shlex.quote(f'./{entry_point}')}" if len(entry_points) > 1 else ""
    yield Command("test", f"dotnet test{argument}")
