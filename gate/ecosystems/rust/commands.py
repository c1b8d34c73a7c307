"""Detects the commands of a Cargo project."""

from collections.abc import Iterator

from gate.model.policy import Command
from gate.plugins.project import Project


def detect_commands(project: Project) -> Iterator[Command]:
    if manifest := project.read_text("Cargo.toml"):
        is_workspace = "[workspace" in manifest and "default-members" not in manifest
        scope = " --workspace" if is_workspace else ""
        yield Command("test", f"cargo test{scope}")
        if "lints.clippy" in manifest or project.has_any("clippy.toml", ".clippy.toml"):
            yield Command("lint", f"cargo clippy{scope} --all-targets")
