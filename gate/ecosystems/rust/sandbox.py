"""Gives each sandbox a separate Cargo target directory."""

from gate.plugins.sandbox import SandboxContext, SandboxSupport


def _create_environment(context: SandboxContext) -> dict[str, str]:
    if "CARGO_TARGET_DIR" in context.environment or (context.root / "Cargo.toml").exists():
        return {"CARGO_TARGET_DIR": str(context.root / "target")}
    return {}


SANDBOX = SandboxSupport(
    runtimes=("cargo",),
    cache_directories=("target",),
    secret_file_patterns=("target/",),
    create_environment=_create_environment,
)
