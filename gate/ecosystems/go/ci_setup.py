"""Provide Go and golangci-lint."""

import re

from gate.ecosystems.go.scripts import GOLANGCI_LINT_ACTION, GOLANGCI_LINT_FILES
from gate.model.tree import FileTree
from gate.plugins.ci_setup import CiSetup, SetupAction
from gate.plugins.project import Project
from gate.plugins.runtime_versions import VersionSources, format_version

_SETUP_GO = SetupAction(
    "go", "b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0", "stable", ("go.mod",)
)
_GO_SOURCES = VersionSources(
    ("go", "golang"), (".go-version",), "actions/setup-go", "go-version", 2
)
_LINTER_SOURCES = VersionSources(
    ("golangci-lint",), (".golangci-lint-version",), GOLANGCI_LINT_ACTION, "version", 2
)


def _format_go_version(project: Project) -> str:
    """Return a conda version constraint. The `go` directive is only a minimum."""
    module = project.read_text("go.mod")
    if series := _GO_SOURCES.find_pinned_series(project):
        return f"={format_version(series)}"
    if toolchain := re.search(r"(?m)^toolchain go(1\.\d+)", module):
        return f"={toolchain[1]}"
    minimum = re.search(r"(?m)^go (1\.\d+)", module)
    return f">={minimum[1]}" if minimum else ""


def _select_linter_version(project: Project) -> str:
    if series := _LINTER_SOURCES.find_series(project):
        return format_version(series)
    settings = project.read_text(*GOLANGCI_LINT_FILES)
    # Each major version rejects the other's settings.
    return "1" if settings and not re.search(r"""(?m)^\W*version\W+2""", settings) else "2"


def _format_linter_install(project: Project) -> str:
    version = _select_linter_version(project)
    major_suffix = "" if version.startswith("1") else "/v2"
    return (
        f"go install github.com/golangci/golangci-lint{major_suffix}/cmd/golangci-lint@v{version}"
    )


def _format_linter_step(tree: FileTree) -> str:
    return f"- run: {_format_linter_install(Project(tree))}\n"


CI_SETUPS = (
    CiSetup(
        "go|gofmt",
        _SETUP_GO.format_step,
        dependent_tool_pattern="golangci-lint",
        list_packages=lambda project: [f"go-nocgo{_format_go_version(project)}"],
    ),
    # The race detector needs cgo. That build of Go comes with a C compiler, so it is much larger.
    CiSetup(
        r"go test\b.* -race",
        list_packages=lambda project: [f"go-cgo{_format_go_version(project)}"],
    ),
    CiSetup(
        "golangci-lint",
        _format_linter_step,
        list_packages=lambda project: [f"golangci-lint={_select_linter_version(project)}"],
        format_install=_format_linter_install,
    ),
)
