"""Detects the commands of a Go module or workspace."""

import re
from collections.abc import Iterator

from gate.ecosystems.go.scripts import GOLANGCI_LINT_FILES
from gate.model.policy import Command
from gate.plugins.project import MAKEFILE_NAMES, Project

# `./...` does not enter other modules. Go lists them, because the change may add or remove one.
_WORKSPACE_PACKAGES = "$(go list -m -f '{{.Path}}/...')"
_WORKSPACE_DIRECTORIES = "$(go list -m -f '{{.Dir}}/...')"


def detect_commands(project: Project) -> Iterator[Command]:
    if not project.has_any("go.mod", "go.work"):
        return
    is_workspace = project.has_any("go.work")
    packages = _WORKSPACE_PACKAGES if is_workspace else "./..."
    yield Command("test", f"go test {packages}")
    makefile = project.read_text(*MAKEFILE_NAMES)
    if project.has_any(*GOLANGCI_LINT_FILES):
        arguments = f" {_WORKSPACE_DIRECTORIES}" if is_workspace else ""
        yield Command("lint", f"golangci-lint run{arguments}")
    elif re.search(r"(?i)\bgo[)}]? vet\b", makefile):
        yield Command("lint", f"go vet {packages}")
