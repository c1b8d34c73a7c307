"""npm, pnpm, Yarn and Bun: which one a project uses, and how it is called."""

import re

from msgspec import Struct

from gate.plugins.project import Project

_PNPM_VERSIONS_BY_LOCK_FORMAT = {"5": "7", "6": "8", "9": "10"}


class PackageManager(Struct, frozen=True):
    name: str
    lock_files: tuple[str, ...]
    locked_install_command: str
    unlocked_install_command: str
    binary_prefix: str
    """Runs a binary of an installed package."""

    def format_install(self, project: Project) -> str:
        is_locked = project.has_any(*self.lock_files)
        return self.locked_install_command if is_locked else self.unlocked_install_command

    def format_script_call(self, name: str, arguments: str = "") -> str:
        # `bun test` starts Bun's own runner, not the script.
        subcommand = "test" if name == "test" and self.name != "bun" else f"run {name}"
        separator = " --" if self.name == "npm" else ""
        return f"{self.name} {subcommand}" + (f"{separator} {arguments}" if arguments else "")


_NPM = PackageManager(
    "npm", ("package-lock.json",), "npm ci", "npm install --no-package-lock", "node_modules/.bin/"
)
_MANAGERS = (
    PackageManager(
        "pnpm",
        ("pnpm-lock.yaml",),
        "pnpm install --frozen-lockfile",
        "pnpm install --no-lockfile",
        "pnpm exec ",
    ),
    PackageManager(
        "yarn", ("yarn.lock",), "yarn install --frozen-lockfile", "yarn install", "yarn run "
    ),
    PackageManager(
        "bun",
        ("bun.lock", "bun.lockb"),
        "bun install --frozen-lockfile",
        "bun install --no-save",
        "node_modules/.bin/",
    ),
    _NPM,
)


def detect_package_manager(project: Project) -> PackageManager:
    """Use `packageManager`, else the lock file, of the project or of its workspace root."""
    for ancestor in project.list_ancestors():
        name = _read_pinned_manager(ancestor)[0]
        managers = [m for m in _MANAGERS if m.name == name]
        if managers := managers or [m for m in _MANAGERS if ancestor.has_any(*m.lock_files)]:
            return managers[0]
    return _NPM


def format_manager_install(name: str, project: Project) -> str:
    """Return the command that installs the version of the package manager that `project` needs."""
    pins = (_read_pinned_manager(ancestor) for ancestor in project.list_ancestors())
    version = next((version for pinned_name, version in pins if pinned_name == name), "")
    if not version and name == "pnpm":
        lock_format = re.search(
            r"(?m)^lockfileVersion: '?(\d+)", project.read_text("pnpm-lock.yaml")
        )
        version = _PNPM_VERSIONS_BY_LOCK_FORMAT.get(lock_format[1], "") if lock_format else ""
    is_modern_yarn = (
        version[:2] != "1." if version else "__metadata:" in project.read_text("yarn.lock")
    )
    package = "@yarnpkg/cli-dist" if name == "yarn" and is_modern_yarn else name
    return f"npm install --global {package}{'@' if version else ''}{version}"


def _read_pinned_manager(project: Project) -> tuple[str, str]:
    setting = project.read_document("package.json").get("packageManager")
    match = re.match(r"(\w+)(?:@([\w.-]+))?", str(setting or ""))
    return (match[1], match[2] or "") if match else ("", "")
