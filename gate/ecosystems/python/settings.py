"""The options and settings that affect the strictness of Python's tools."""

import re
from collections.abc import Iterator

from gate.analysis.settings.commands import split_recipe
from gate.analysis.settings.settings_files import (
    create_reader,
    extract_quoted_strings,
)
from gate.model.facts.settings import Bypass, CheckPurpose, SettingKind
from gate.plugins.settings import (
    TEST_DIRECTORY_PATTERN,
    CheckSettings,
    CheckTool,
    SettingsFile,
    Step,
    ToolTraits,
)
from gate.support.config_files import decode_config, flatten_config, load_config

_COLLECT_IGNORE = r"(?m)^collect_ignore\w*+(?:[^\[\n]*+\[[^\]]{0,9999}+|.*)"
_FLAKE8_OPTIONS = "--exit-zero --ignore= --extend-ignore= --exclude="
_MYPY_SECTION = r"mypy\.(?:overrides\.)?"


def _read_tox_steps(data: bytes, path: str) -> Iterator[Step]:
    for section in load_config(data, path).values():
        is_ignored = section.get("ignore_outcome", "").lower() == "true"
        bypasses = frozenset([Bypass("ignore_outcome")] if is_ignored else [])
        yield from split_recipe(section.get("commands", ""), bypasses)


def _read_ini(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    """Yield (key, item) for each list item of each value in the INI file."""
    for key, text in flatten_config(load_config(data, path, "ini")):
        if key.endswith("addopts"):
            items = [text]
        elif key.endswith(("testpaths", "norecursedirs", "python_files")):
            items = text.split()
        else:
            items = re.split("[,\n]", text)
        for item in filter(None, map(str.strip, items)):
            yield key, item.lower() if item in ("True", "False") else item


def _read_conftest(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    for statement in re.findall(_COLLECT_IGNORE, decode_config(data, path)):
        for pattern in extract_quoted_strings(statement):
            yield ".collect_ignore", pattern


SETTINGS = CheckSettings(
    tools={
        "pytest": CheckTool(
            CheckPurpose.TEST,
            "-k= -m= --deselect= --ignore= --ignore-glob= --reruns= --lf --co --collect-only "
            "--no-cov --snapshot-update",
            "-Werror --strict-markers",
            test_path_pattern=rf"{TEST_DIRECTORY_PATTERN}|[\w./-]+\.py",
        ),
        "unittest": CheckTool(CheckPurpose.TEST, "-k="),
        "coverage report": CheckTool(CheckPurpose.TEST, "--omit="),
        "ruff": CheckTool(
            CheckPurpose.LINT, _FLAKE8_OPTIONS, "--check", github_action="astral-sh/ruff-action"
        ),
        "flake8": CheckTool(CheckPurpose.LINT, _FLAKE8_OPTIONS, superseded_by="ruff"),
        "pylint": CheckTool(CheckPurpose.LINT, "--exit-zero --disable= --errors-only"),
        "black": CheckTool(CheckPurpose.LINT, superseded_by="ruff", github_action="psf/black"),
        "mypy": CheckTool(
            CheckPurpose.TYPES,
            "--ignore-missing-imports --disable-error-code= --exclude=",
            "--strict",
        ),
        **dict.fromkeys(("pyright", "basedpyright", "ty check"), CheckTool(CheckPurpose.TYPES)),
        **dict.fromkeys(("tox", "nox"), CheckTool(CheckPurpose.UNKNOWN)),
    },
    command_aliases={"py.test": "pytest"},
    task_runners=(r"^hatch$", r"\.py$"),
    script_readers={r"tox\.ini": _read_tox_steps},
    settings_files=(
        SettingsFile(r"pyproject\.toml", create_reader(), is_shared=True),
        SettingsFile(r"setup\.cfg|tox\.ini", _read_ini, is_shared=True),
        SettingsFile(r"\.?(?:pytest|pylintrc)\.toml", create_reader()),
        SettingsFile(r"\.?(?:pytest|mypy)\.ini|\.flake8", _read_ini),
        SettingsFile(r"\.coveragerc", _read_ini, "coverage"),
        SettingsFile(r"\.coveragerc\.toml", create_reader(), "coverage"),
        SettingsFile(r"\.?pylintrc", _read_ini, "pylint"),
        SettingsFile(r"\.?ruff\.toml", create_reader(), "ruff"),
        SettingsFile(r"pyrightconfig\.json", create_reader(), "pyright"),
        SettingsFile(r"conftest\.py", _read_conftest, "pytest"),
    ),
    key_aliases={
        r"^(?:coverage\.)?tool[.:]": "",
        r"\.ini_options|(?<=^ruff)\.lint": "",
        r"^(?:coverage\.)?coverage:": "coverage.",
        r"^mypy_[^ ]*(?=\.\w+$)": "mypy.overrides",
    },
    key_patterns={
        SettingKind.STRICT_FLAG: (
            r"pytest\.(?:xfail_strict|strict\w*)",
            r"mypy\.(?:strict\w*|disallow_\w+|check_untyped_defs|warn_(?:return_any|unreachable))",
            r"coverage\.run\.branch",
        ),
        SettingKind.DEFAULT_ON_FLAG: (
            _MYPY_SECTION + r"(?:strict_optional|disallow_\w+|check_untyped_defs)",
        ),
        SettingKind.LENIENT_FLAG: (
            _MYPY_SECTION + "ignore_errors",
            r"mypy\.ignore_missing_imports",
        ),
        SettingKind.MINIMUM: (r"(?:coverage|pylint)\..*fail_under",),
        SettingKind.MAXIMUM: (r"pytest\.reruns",),
        SettingKind.SEVERITY: (r"pyright\.(?:report\w+|typeCheckingMode)",),
        SettingKind.ENABLED_RULES: (
            r"(?:ruff|flake8)\.(?:extend_)?select|mypy\.enable_error_code|pytest\.filterwarnings",
        ),
        SettingKind.IGNORED_RULES: (
            r"(?:ruff|flake8)\.(?:extend_)?ignore|pylint\..*disable",
            r"(?:ruff|flake8)\.(?:extend.)?per.file.ignores.*",
            _MYPY_SECTION + "disable_error_code",
        ),
        SettingKind.EXCLUDED_FILES: (
            r"(?:ruff|flake8|mypy|pyright)\.(?:extend_)?exclude|coverage\.(?:run|report)\.omit",
        ),
        SettingKind.EXCLUDED_LINES: (
            r"coverage\.report\.(?:exclude_(?:lines|also)|partial_(?:branches|also))",
        ),
        SettingKind.EXCLUDED_TESTS: (r"pytest\.(?:norecursedirs|collect_ignore)",),
        SettingKind.INCLUDED_TESTS: (r"pytest\.(?:testpaths|python_files)",),
        SettingKind.ARGUMENTS: (r"pytest\.addopts",),
    },
    tool_traits={
        "pytest": ToolTraits(
            runs_without_settings=True, test_file_pattern=r"\.py$", significant_rules=("error",)
        ),
        "flake8": ToolTraits(
            defaults={
                "flake8.select": ("ALL",),
                "flake8.ignore": ("E121", "E123", "E126", "E226", "E24", "E704", "W503", "W504"),
            }
        ),
    },
)
