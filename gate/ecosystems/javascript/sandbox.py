"""Gives a sandbox the installed Node.js packages, but not the checkout's code."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from gate.execution.sandbox.package_copy import copy_packages, find_worktree
from gate.model.policy import Command
from gate.model.tree import FileTree
from gate.plugins.sandbox import PackageDirectory, SandboxContext, SandboxSupport

_CACHE_DIRECTORIES = {".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}
_PNP_MAP = ".pnp.cjs"


def _list_packages(directory: Path) -> Iterator[Path]:
    """Yield the packages and programs in the `node_modules` at `directory`."""
    for entry in directory.iterdir() if directory.is_dir() else ():
        if not entry.is_symlink() and (entry.name == ".bin" or entry.name.startswith("@")):
            yield from _list_packages(entry)
        elif entry.name not in _CACHE_DIRECTORIES:
            yield entry


def _copy_node_modules(source: Path, copy: Path, sandbox: Path, worktrees: Sequence[Path]) -> None:
    """Copy `source`, since a command such as `prisma generate` would write through links."""
    copy_packages(
        source, copy, sandbox, worktrees, _CACHE_DIRECTORIES, inherited_name="node_modules"
    )
    # The launchers of pnpm 10 put the checkout's packages on `NODE_PATH`.
    checkout = find_worktree(source, worktrees)
    for launcher in copy.glob(".bin/*"):
        if checkout and not launcher.is_symlink() and launcher.is_file():
            old_prefix, new_prefix = os.fsencode(f"{checkout}/"), os.fsencode(f"{sandbox}/")
            if (content := launcher.read_bytes()).startswith(b"#!"):
                launcher.write_bytes(content.replace(old_prefix, new_prefix))


def _copy_inherited_node_modules(context: SandboxContext) -> None:
    """Copy the `node_modules` above the checkout, and link their packages above the sandbox.

    The copies are nested like the originals, so that their packages resolve each other.
    """
    sources = _find_inherited_node_modules(context.checkout)
    for index, source in enumerate(sources):
        copy = context.home.joinpath(*["inherited"] * (len(sources) - index), "node_modules")
        _copy_node_modules(source, copy, context.root, context.worktrees)
        for package in _list_packages(copy):
            link = context.root.parent / "node_modules" / package.relative_to(copy)
            if not os.path.lexists(link):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(package)


def _find_inherited_node_modules(checkout: Path) -> list[Path]:
    """List the `node_modules` directories above `checkout`, which Node.js also searches."""
    return [path for parent in checkout.parents if (path := parent / "node_modules").is_dir()]


def _find_source_worktree(package: Path, worktrees: Sequence[Path]) -> Path | None:
    """Return the innermost worktree whose source `package` links to, if any."""
    target = Path(os.path.realpath(package))
    worktree = find_worktree(target, worktrees)
    is_source = worktree and "node_modules" not in target.relative_to(worktree).parts
    return worktree if is_source else None


def _loads_other_worktree(checkout: Path, worktrees: Sequence[Path]) -> bool:
    if len(worktrees) == 1:
        return False
    packages: dict[Path, Path] = {}
    for directory in (checkout / "node_modules", *_find_inherited_node_modules(checkout)):
        for package in _list_packages(directory):
            packages.setdefault(package.relative_to(directory), package)
    sources = {_find_source_worktree(package, worktrees) for package in packages.values()}
    return not sources <= {None, checkout}


def _create_environment(context: SandboxContext) -> dict[str, str]:
    _copy_inherited_node_modules(context)
    if "pnpm-lock.yaml" not in context.tree.root_names:
        return {}
    # pnpm would reinstall, because the state of `node_modules` names the checkout's paths.
    return {"pnpm_config_verify_deps_before_run": "false"}


def _get_required_setup(checkout: Path, head: FileTree) -> Command | None:
    """Return a command that regenerates an untracked `.pnp.cjs`, which cannot be copied.

    The paths in this Yarn Plug'n'Play map are relative to `checkout`.
    """
    if (checkout / _PNP_MAP).exists() and not head.get_entry(_PNP_MAP):
        return Command("setup", "YARN_ENABLE_NETWORK=0 yarn install --immutable")
    return None


SANDBOX = SandboxSupport(
    runtimes=("node",),
    cache_directories=(r"\.turbo", r"tmp/(?:jest_|tsx-)[0-9a-z]+"),
    build_output=(r"\.(?:next|nuxt)/.*", r"[^/]*\.(?:node|tsbuildinfo)"),
    secret_file_patterns=("!.dev.vars", "!.npmrc", "!.yarnrc.yml", "node_modules/"),
    package_directory=PackageDirectory(
        matches=lambda directory: directory.name == "node_modules",
        replicate=_copy_node_modules,
        # The two lock files also list transitive dependencies, which may be nested.
        metadata_globs=(
            "*/package.json",
            "@*/*/package.json",
            ".package-lock.json",
            ".pnpm/lock.yaml",
        ),
        is_recreated_by_setup=True,
        find_inherited=_find_inherited_node_modules,
    ),
    get_required_setup=_get_required_setup,
    create_environment=_create_environment,
    loads_other_worktree=_loads_other_worktree,
)
