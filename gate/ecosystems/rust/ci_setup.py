"""Provide Rust. Hosted runners have rustup, which reads `rust-toolchain.toml` itself."""

import re

from gate.plugins.ci_setup import CiSetup
from gate.plugins.project import Project

_CHANNEL = r"""(?m)^[ \t]*(?:channel\s*=\s*["'])?(\d+\.\d+|stable|beta|nightly)"""


def _list_packages(project: Project) -> list[str]:
    """conda-forge has only stable releases, so another channel fails to install."""
    texts = (a.read_text("rust-toolchain.toml", "rust-toolchain") for a in project.list_ancestors())
    channel = next((match[1] for text in texts if (match := re.search(_CHANNEL, text))), "stable")
    return ["rust" if channel == "stable" else f"rust={channel}", "c-compiler"]


CI_SETUPS = (
    CiSetup("cargo|rustc", list_packages=_list_packages),
    CiSetup(
        "cargo[ -](?:clippy|fmt)",
        list_packages=_list_packages,
        format_install=lambda _project: "rustup component add clippy rustfmt",
    ),
)
