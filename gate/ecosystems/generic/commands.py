"""Detects commands from the conventional targets of a Makefile."""

from collections.abc import Iterator

from gate.ecosystems.generic.makefile import Makefile
from gate.model.policy import Command, Stage
from gate.plugins.project import MAKEFILE_NAMES, Project

_TARGETS: dict[Stage, tuple[str, ...]] = {
    "test": ("test", "tests", "check"),
    "lint": ("lint",),
    "typecheck": ("typecheck",),
}


def detect_make_commands(project: Project) -> Iterator[Command]:
    if not (name := project.find_first(*MAKEFILE_NAMES)):
        return
    targets = Makefile(project.read_text(name)).prerequisites
    for stage, names in _TARGETS.items():
        if target := next(filter(targets.__contains__, names), None):
            yield Command(stage, f"make {target}", source=name)
