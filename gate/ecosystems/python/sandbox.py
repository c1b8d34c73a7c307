"""Overlays that give a sandbox the installed Python packages, but not the checkout's code."""

import glob
import os
import re
import shlex
import shutil
import site
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gate.plugins.run_context import HOOKS_DIRECTORY
from gate.plugins.sandbox import PackageDirectory, SandboxContext, SandboxSupport

SANDBOX_HOOK_DIRECTORY = HOOKS_DIRECTORY / "sandbox"

PYTHONPATH_OVERWRITE = r"""\bPYTHONPATH=(?=["']?[\w./$])(?![^\s;]*\$\{?PYTHONPATH)"""

_REDIRECT_HOOK = SANDBOX_HOOK_DIRECTORY / "sitecustomize.py"
_SITE_PACKAGES = "lib/*/site-packages"
_EDITABLE_PATH = r"(?m)^(/.+)$|': '(/[^']+)'"
_NON_PACKAGE_NAMES = ("__pycache__", "node_modules")
_MAX_SCRIPT_BYTES = 64 * 1024
_SCRIPT_NAME = r"(?:^|/)(?:[^./]+|[^/]*\.(?:sh|bash|mk))$"
_EXTERNAL_INTERPRETER = (
    r"""(?<![^\s"'=])(?:[/~$]|\.\./)\S*/bin/(?:python|pytest|coverage|activate)"""
)


def _create_environment(context: SandboxContext) -> dict[str, str]:
    user_base = Path(context.shell.environment.get("PYTHONUSERBASE") or site.getuserbase())
    _overlay_user_base(user_base, context.home / "user")
    variables = {
        **_redirect_imports(context.worktrees, context.root, context.environment),
        "PYTHONUSERBASE": str(context.home / "user"),
        "UV_PROJECT_ENVIRONMENT": ".venv",
    }
    _preserve_hook_in_scripts(context)
    may_install = context.runs_setup and any(path.endswith(".py") for path in context.tree.paths)
    if _is_venv(context.root / ".venv") and not may_install:
        variables["UV_NO_SYNC"] = "1"
    return variables | _activate_private_venv(context, may_install=may_install)


def _redirect_imports(
    worktrees: Sequence[Path], root: Path, environment: Mapping[str, str]
) -> dict[str, str]:
    search_path = (str(SANDBOX_HOOK_DIRECTORY), environment.get("PYTHONPATH"))
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
        "SCOREGATE_WORKTREES": "\n".join(map(str, worktrees)),
        "SCOREGATE_SANDBOX": str(root),
    }


def _preserve_hook_in_scripts(context: SandboxContext) -> None:
    """Keep the hook on `PYTHONPATH` in the scripts that bypass both the overlays and the shims."""
    hook_directory = str(SANDBOX_HOOK_DIRECTORY)
    if shlex.quote(hook_directory) != hook_directory:  # it could not be inserted inside quotes
        return
    is_script = re.compile(_SCRIPT_NAME).search
    for path in context.tree.find_files_containing(["PYTHONPATH="], lambda p: bool(is_script(p))):
        script, text = context.root / path, context.tree.read_text(path)
        if re.search(_EXTERNAL_INTERPRETER, text) and not script.is_symlink():
            script.write_text(re.sub(PYTHONPATH_OVERWRITE, rf"\g<0>{hook_directory}:", text))


def _list_bytecode_files(source: Path) -> list[Path]:
    if source.suffix != ".py":
        return []
    return list(source.parent.glob(f"__pycache__/{glob.escape(source.stem)}.*.pyc"))


def _activate_private_venv(context: SandboxContext, *, may_install: bool) -> dict[str, str]:
    """Put a private virtual environment first on `PATH`, if commands could modify the user's."""
    path = context.environment.get("PATH", "")
    python = shutil.which("python", path=path) or shutil.which("python3", path=path)
    if not python or Path(python).is_relative_to(context.home):
        return {}
    active_venv, private_venv = Path(python).parents[1], context.home / "venv"
    if not _is_venv(active_venv) and (context.checkout / "poetry.lock").exists():
        poetry = context.shell.run("poetry env info --path", context.checkout, timeout=60)
        if poetry.exit_code == 0:
            active_venv = Path(poetry.output.strip().split("\n")[-1])
    variables = {"VIRTUAL_ENV": str(private_venv), "PATH": f"{private_venv}/bin{os.pathsep}{path}"}
    if _is_venv(active_venv):
        _overlay_venv(active_venv, private_venv)
        return variables
    if not may_install:
        return {}
    create_venv = shlex.join([python, "-m", "venv", "--system-site-packages", str(private_venv)])
    context.shell.run(create_venv, context.home, timeout=120)
    # Make pip reinstall tools: a system-wide `pytest` would import the head's packages.
    return variables | {"PIP_IGNORE_INSTALLED": "1", "PIP_REQUIRE_VIRTUALENV": "1"}


def _is_venv(directory: Path) -> bool:
    return (directory / "pyvenv.cfg").is_file()


def _list_import_sources(prefix: Path) -> Iterator[Path]:
    """Yield each `site-packages` of `prefix`, and the modules of its editable installs."""
    for packages in prefix.glob(_SITE_PACKAGES):
        yield packages
        # An editable install lists directories in a `.pth` file, or in the module that it imports.
        for file in (*packages.glob("*.pth"), *packages.glob("__editable__*.py")):
            with suppress(OSError):
                for groups in re.findall(_EDITABLE_PATH, os.fsdecode(file.read_bytes())):
                    yield from _list_modules(Path("".join(groups)))


def _list_modules(directory: Path) -> list[Path]:
    """`directory` can be the root of a project, most of whose files cannot be imported."""
    if not directory.is_dir():
        return [directory.with_suffix(".py")]
    candidates = (path for path in directory.iterdir() if path.stem.isidentifier())
    return [
        p
        for p in candidates
        if p.suffix == ".py"
        or (p.is_dir() and p.name not in _NON_PACKAGE_NAMES and not _is_venv(p))
    ]


def _overlay_venv(venv: Path, overlay: Path) -> None:
    """Create a virtual environment that imports from `venv` and installs into itself."""
    (overlay / "bin").mkdir(parents=True)
    shutil.copy(venv / "pyvenv.cfg", overlay)
    for program in venv.glob("bin/*"):
        target = overlay / "bin" / program.name
        is_regular_file = program.is_file() and not program.is_symlink()
        if is_regular_file and program.stat().st_size < _MAX_SCRIPT_BYTES:
            target.write_bytes(program.read_bytes().replace(bytes(venv), bytes(overlay)))
            shutil.copymode(program, target)
        else:
            target.symlink_to(program.resolve())
    for packages in venv.glob(_SITE_PACKAGES):
        target = overlay / packages.relative_to(venv)
        target.mkdir(parents=True)
        # The hook is on `PYTHONPATH` too, but a command may overwrite that variable.
        shutil.copy(_REDIRECT_HOOK, target / "_scoregate_redirect.py")
        statements = f"{_format_addsitedir(packages)}; import _scoregate_redirect\n"
        (target / "_scoregate.pth").write_text(statements)
    if (venv / "share").is_dir():
        shutil.copytree(venv / "share", overlay / "share", symlinks=True)


def _overlay_user_base(user_base: Path, overlay: Path) -> None:
    """Overlay the user's packages, which every Python outside a virtual environment loads."""
    # A command may start any version of Python. On macOS, the directory has no version number.
    versions = {"python", *(f"python3.{minor}" for minor in range(7, 20))}
    for version in versions | {path.parent.name for path in user_base.glob(_SITE_PACKAGES)}:
        packages = Path("lib", version, "site-packages")
        target = overlay / packages
        target.mkdir(parents=True)
        (target / "usercustomize.py").symlink_to(_REDIRECT_HOOK)
        (target / "_scoregate.pth").write_text(f"{_format_addsitedir(user_base / packages)}\n")


def _format_addsitedir(packages: Path) -> str:
    return f"import site; site.addsitedir({str(packages)!a})"


SANDBOX = SandboxSupport(
    runtimes=("python", "python3"),
    cache_directories=("__pycache__", r"\.(?:tox|nox|hypothesis)"),
    build_output=(r"[^/]*\.pyd",),
    tool_output=(r"[^/]*\.coverage", r"\.coverage\.[^/]+"),
    secret_file_patterns=("!.flaskenv", "!.pypirc", "site-packages/", "__pycache__/"),
    global_installers=("conda", "mamba"),
    package_directory=PackageDirectory(
        matches=_is_venv,
        replicate=lambda venv, overlay, _root, _worktrees: _overlay_venv(venv, overlay),
        is_overlay=True,
        metadata_globs=tuple(
            f"{_SITE_PACKAGES}/{name}" for name in ("*-info", "*-info/RECORD", "*.pth")
        ),
        list_sources=_list_import_sources,
    ),
    create_environment=_create_environment,
    redirect_imports=_redirect_imports,
    list_compiled_copies=_list_bytecode_files,
    logged_extensions=(".py",),
)
