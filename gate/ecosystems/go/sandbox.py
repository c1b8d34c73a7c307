"""Keeps the results of Go's tools in other directories out of a sandbox."""

from gate.plugins.sandbox import SandboxContext, SandboxSupport


def _create_environment(context: SandboxContext) -> dict[str, str]:
    # For a package with the same content, this cache returns the paths of another checkout.
    return {"GOLANGCI_LINT_CACHE": str(context.home / "golangci-lint")}


SANDBOX = SandboxSupport(runtimes=("go",), create_environment=_create_environment)
