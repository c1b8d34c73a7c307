"""How a stack's tools are provided: in the container, in a workflow and in a trial run."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from gate.model.policy import Command
from gate.model.tree import FileTree
from gate.plugins.project import Project

type Environment = Mapping[str, str]
type InstallIsolator = Callable[[Environment, Path, Project | None], Environment]
"""Returns an environment in which packages install under the given temporary directory.

The project selects the runtime's version. None selects that of the container image.
"""


class CiSetup(Struct, frozen=True):
    tool_pattern: str
    """A regex for the names of the programs that this setup provides."""
    format_steps: Callable[[FileTree], str] = lambda _tree: ""
    """Returns workflow steps as YAML. There are none for tools that hosted runners have."""
    dependent_tool_pattern: str = ""
    """A regex for the names of other programs that need it."""
    is_in_container_image: Callable[[FileTree], bool] = lambda _tree: False
    """Whether the image has a version that the project accepts."""
    list_packages: Callable[[Project], Sequence[str]] = lambda _project: ()
    """Returns the conda-forge packages that provide the programs, with their versions."""
    format_install: Callable[[Project], str] = lambda _project: ""
    """Returns a command that installs the programs with another setup's package manager."""
    isolate_installs: InstallIsolator = lambda environment, _directory, _project: environment

    def is_needed_by(self, commands: Iterable[Command]) -> bool:
        names = "|".join(filter(None, (self.tool_pattern, self.dependent_tool_pattern)))
        return any(re.search(rf"\b({names})\b", command.run or "") for command in commands)


class SetupAction(Struct, frozen=True):
    """An `actions/setup-TOOL` action. `revision` is the commit that it is pinned to."""

    tool: str
    revision: str
    default_version: str
    version_files: tuple[str, ...]

    def format_step(self, tree: FileTree) -> str:
        file = next((name for name in self.version_files if name in tree.root_names), None)
        version = f"version-file: {file}" if file else f'version: "{self.default_version}"'
        action = f"actions/setup-{self.tool}@{self.revision}"
        return f"- uses: {action}\n  with:\n    {self.tool}-{version}\n"
