"""Go's tools, as they appear in a project's scripts."""

import re
from collections.abc import Mapping

from gate.model.scripts import DeclaredCommand, Invocation
from gate.plugins.project import Project
from gate.plugins.scripts import Hook, KnownTool, ScriptSupport

GOLANGCI_LINT_FILES = tuple(f".golangci.{suffix}" for suffix in ("yml", "yaml", "toml", "json"))
GOLANGCI_LINT_ACTION = "golangci/golangci-lint-action"

# gofmt exits with 0 for an unformatted file, so every project wraps it in its own way.
_GOFMT_CALL = r"\bgofmt((?: -[sdle]+)+) (?:\.|\./)(?=[)\s`]|$)"


def _recognize_gofmt(invocation: Invocation, _project: Project) -> DeclaredCommand | None:
    call = re.search(_GOFMT_CALL, invocation.text)
    if not call or not re.search("[dl]", call[1]):
        return None
    text = f"gofmt -l{' -s' if 's' in call[1] else ''} . | (! grep .)"
    return DeclaredCommand("lint", "gofmt", text, invocation.script, is_formatter=True)


def _format_golangci_action(inputs: Mapping[str, str]) -> str:
    return f"golangci-lint run {inputs.get('args', '')}"


SCRIPTS = ScriptSupport(
    manifests=("go.mod",),
    tools=(
        KnownTool(
            "test",
            "go test",
            excluded_options="-bench|-fuzz|-c|-exec|-list",
            report_options=r"--?cover(?:profile|mode|pkg)[= ]\S+|-cover|-json",
        ),
        KnownTool("lint", "go vet"),
        KnownTool(
            "lint",
            "golangci-lint run",
            report_options=r"--out-format[= ]\S+|--output\.\S+|--(?:verbose)|-v",
        ),
    ),
    recognize_task=_recognize_gofmt,
    hooks={
        "golangci-lint": Hook("golangci-lint run", "", passes_files=False),
        "golangci-lint-full": Hook("golangci-lint run", "", passes_files=False),
    },
    actions={GOLANGCI_LINT_ACTION: _format_golangci_action},
)
