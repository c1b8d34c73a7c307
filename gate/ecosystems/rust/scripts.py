"""Cargo's subcommands, as they appear in a project's scripts."""

from collections.abc import Mapping

from gate.model.scripts import Invocation, Script
from gate.plugins.project import Project
from gate.plugins.scripts import KnownTool, ScriptSupport

_SPECIAL_BUILD_OPTIONS = r"--target|--no-run|--benches|-Z\S*"
_REPORT_OPTIONS = r"--message-format[= ]\S+|--verbose|-v+"


def _resolve_stable_toolchain(invocation: Invocation, _project: Project) -> list[Script] | None:
    """Only rustup's `cargo` accepts `+stable`."""
    if invocation.words[:2] != ("cargo", "+stable"):
        return None
    return [invocation.create_child_script(" ".join(("cargo", *invocation.words[2:])))]


def _format_cargo_action(inputs: Mapping[str, str]) -> str:
    return f"cargo {inputs.get('command', '')} {inputs.get('args', '')}"


SCRIPTS = ScriptSupport(
    manifests=("Cargo.toml",),
    tools=(
        KnownTool("test", "cargo test", "", _SPECIAL_BUILD_OPTIONS, _REPORT_OPTIONS),
        KnownTool("lint", "cargo clippy", "", _SPECIAL_BUILD_OPTIONS, _REPORT_OPTIONS),
        KnownTool("lint", "cargo fmt", "--check"),
    ),
    task_resolvers=(_resolve_stable_toolchain,),
    actions={"actions-rs/cargo": _format_cargo_action},
)
