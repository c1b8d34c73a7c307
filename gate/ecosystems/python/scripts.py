"""Python's tools and launchers, as they appear in a project's scripts."""

import re
from collections.abc import Mapping
from copy import replace

from gate.ecosystems.python import nox, tox
from gate.model.scripts import Invocation, Script
from gate.plugins.project import Project
from gate.plugins.scripts import (
    Hook,
    KnownTool,
    Precedence,
    ScriptSource,
    ScriptSupport,
    create_launcher_resolver,
)

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "manage.py")

_INTERPRETER = r"(?:\S*/)?python[\d.]*(?: -[WX] ?\S+| -[bBdEIOsSu]+)*"
_COVERAGE_RUN = r"coverage run(?: --(?:source|omit|include|rcfile) \S+| -(?!m )\S+)*"
_UV_VALUE_OPTION = (
    r"-[pw]|--(?:with|from|extra|(?:only-|no-)?group|python|package|resolution|env-file"
    r"|with-requirements|with-editable|directory|project)"
)
_UV_LAUNCHER = rf"(uv run|uvx|uv tool run|pipx run)((?: (?:{_UV_VALUE_OPTION}) \S+| -\S+)*+) (.+)"
_PYTEST_REPORT_OPTIONS = (
    r"--(?:junit-?xml|cov-(?:report|config|context))[= ]\S+|--cov(?:=\S*| [^\s-]\S*)?"
    r"|--cov-(?:branch|append)|--no-cov-on-fail"
)
_RUFF_FILES = r"\.(?:pyi?|ipynb)$"
_PYTHON_FILES = r"\.pyi?$"
_RUFF_CHECK = Hook("ruff check --force-exclude", _RUFF_FILES, "pip install ruff=={version}")
_BLACK = Hook("black --check", _PYTHON_FILES, "pip install black=={version}")

_TOOLS = (
    # The gate measures coverage itself, unless a threshold makes it part of the check.
    KnownTool("test", r"pytest(?=.* --cov-fail-under)"),
    KnownTool(
        "test",
        r"pytest|py\.test",
        excluded_options="--co|--collect-only|--codspeed|--benchmark-only|--pyargs",
        report_options=_PYTEST_REPORT_OPTIONS,
    ),
    KnownTool("test", r"unittest|(?:\./)?manage\.py test"),
    KnownTool("typecheck", "mypy", report_options=r"--(?:junit-xml|[\w-]+-report)[= ]\S+"),
    KnownTool("typecheck", "pyright", excluded_options="--verifytypes|--outputjson"),
    KnownTool("typecheck", "basedpyright"),
    KnownTool("typecheck", "ty check", report_options=r"--output-format[= ]\S+"),
    KnownTool(
        "lint",
        "ruff check",
        excluded_options="--diff|--statistics",
        report_options=r"--output-(?:format|file)[= ]\S+",
    ),
    KnownTool("lint", "flake8", report_options=r"--(?:format|output-file)[= ]\S+"),
    KnownTool("lint", "pylint", report_options=r"--output(?:-format)?[= ]\S+"),
    KnownTool("lint", "ruff format", "--check", report_options="--diff"),
    KnownTool("lint", "black", "--check", report_options="--diff"),
    KnownTool("lint", "isort", "--check|--check-only|-c", report_options="--diff"),
)


def _resolve_uv_launcher(invocation: Invocation, project: Project) -> list[Script] | None:
    """Split `uv run OPTIONS COMMAND` into an install with those options, and the command."""
    if not (match := re.fullmatch(_UV_LAUNCHER, invocation.text)):
        return None
    launcher, options, command = match.groups()
    if launcher != "uv run" and (pinned := re.match(r"([\w-]+)(?:@|==)(\S+)", command)):
        command = pinned[1] + command[pinned.end() :]
        options += "" if pinned[2] == "latest" else f" --with {pinned[1]}=={pinned[2]}"
    directory = re.search(r"--directory[= ](\S+)", options)
    working_directory = project.resolve_path(directory[1] if directory else ".")
    texts = (f"uv sync{options}", command)
    return [invocation.create_child_script(text, directory=working_directory) for text in texts]


def _resolve_ruff_fixer(invocation: Invocation, _project: Project) -> list[Script] | None:
    """Replace a call that fixes files and then fails with the equivalent check."""
    if not re.match(r"ruff .* --exit-non-zero-on-f", invocation.text):
        return None
    text = re.sub(r" --(?:fix|exit-non-zero-on-fix)(?!\S)", "", invocation.text)
    return [invocation.create_child_script(text.replace("--exit-non-zero-on-format", "--check"))]


def _format_ruff_action(inputs: Mapping[str, str]) -> str:
    version = inputs.get("version", "").removeprefix("v")
    install = f"pip install ruff=={version}\n" if re.fullmatch(r"[\d.]+", version) else ""
    return f"{install}ruff {inputs.get('args', 'check')} {inputs.get('src', '.')}"


def _format_black_action(inputs: Mapping[str, str]) -> str:
    return f"black {inputs.get('options', '--check')} {inputs.get('src', '.')}"


SCRIPTS = ScriptSupport(
    manifests=MANIFESTS,
    tools=_TOOLS,
    sources=(
        ScriptSource(Precedence.TASK_FILE, tox.list_tox_scripts),
        ScriptSource(Precedence.TASK_FILE, nox.list_nox_scripts),
    ),
    task_resolvers=(
        tox.resolve_tox_environments,
        nox.resolve_nox_sessions,
        _resolve_uv_launcher,
        _resolve_ruff_fixer,
        create_launcher_resolver(
            rf"(?:{_INTERPRETER}|{_COVERAGE_RUN})(?: -[bBI]*m | (?=(?:\./)?manage\.py ))"
            r"|(?:poetry|pdm|pipenv) run |\S*env/bin/"
        ),
    ),
    hooks={
        "ruff": _RUFF_CHECK,
        "ruff-check": _RUFF_CHECK,
        "ruff-format": replace(_RUFF_CHECK, command="ruff format --check --force-exclude"),
        "black": _BLACK,
        "black-jupyter": _BLACK,
        "isort": Hook("isort --check", _PYTHON_FILES, "pip install isort=={version}"),
        "flake8": Hook("flake8", r"\.py$", "pip install flake8=={version}"),
        "pyright": Hook("pyright", _PYTHON_FILES, "pip install pyright=={version}"),
        "mypy": Hook(
            "mypy",
            _PYTHON_FILES,
            "pip install mypy=={version}",
            ("--ignore-missing-imports", "--scripts-are-modules"),
        ),
    },
    actions={
        "astral-sh/ruff-action": _format_ruff_action,
        "chartboost/ruff-action": _format_ruff_action,
        "psf/black": _format_black_action,
    },
)
