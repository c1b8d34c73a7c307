"""The scripts and settings that all stacks share: CI, Make, just, pre-commit and Codecov."""

from collections.abc import Iterator

from gate.analysis.settings.commands import split_recipe
from gate.analysis.settings.settings_files import create_reader
from gate.ecosystems.generic import ci, pre_commit
from gate.model.facts.settings import CheckPurpose, SettingKind
from gate.plugins.settings import CheckSettings, CheckTool, SettingsFile, Step
from gate.support.config_files import as_strings, decode_config, load_config


def _read_pre_commit_hooks(data: bytes, path: str) -> Iterator[Step]:
    for _, hook in pre_commit.iter_hooks(load_config(data, path)):
        program = str(hook.get("entry") or hook.get("id")).replace("ruff-", "ruff ")
        # A hook that modifies a file fails, so it is a check even with `--fix`.
        yield Step(" ".join([program, *as_strings(hook.get("args"))]).replace("--fix", ""))


def _read_makefile(data: bytes, path: str) -> Iterator[Step]:
    lines = decode_config(data, path).replace("\\\n", " ").split("\n")
    recipes = "\n".join(line for line in lines if line[:1].isspace())
    return split_recipe(recipes.replace("$(GO)", "go").replace("$(MAKE)", "make"))


def _read_shell_script(data: bytes, path: str) -> list[Step]:
    return [Step(decode_config(data, path))]


SETTINGS = CheckSettings(
    tools={
        "ctest": CheckTool(CheckPurpose.TEST),
        "pre-commit run": CheckTool(CheckPurpose.UNKNOWN, github_action="pre-commit/action"),
        "prek run": CheckTool(CheckPurpose.UNKNOWN, github_action="j178/prek-action"),
    },
    task_runners=(
        r"^(?:make|just|task|mise|moon|poe|invoke|mage)$",
        r"^\./|^(?:scripts?|tools|bin|ci)/|\.sh$",
    ),
    script_readers={
        r"\.github/workflows/[^/]*\.ya?ml": ci.read_github_workflow,
        r"\.github/actions/.*/action\.ya?ml": ci.read_github_action,
        r"\.gitlab-ci\.ya?ml": ci.read_gitlab_pipeline,
        r"(?:\.travis|azure-pipelines|\.circleci/config|Taskfile)\.ya?ml": ci.read_pipeline,
        r"\.pre-commit-config\.ya?ml": _read_pre_commit_hooks,
        r"(?:GNUm|M|m)akefile|[jJ]ustfile": _read_makefile,
        r"\.?ci/(?:[^/.]*|[^/]*\.sh)|scripts?/(?:test|lint|check|ci)": _read_shell_script,
        r"(?:run[-_])?(?:tests?|lint|checks?|ci)\.sh": _read_shell_script,
    },
    settings_files=(SettingsFile(r"\.?codecov\.ya?ml", create_reader(), "codecov"),),
    key_patterns={
        SettingKind.LENIENT_FLAG: (r"codecov\.coverage\.status\..*\.informational",),
        SettingKind.MINIMUM: (r"codecov\.coverage\.status\..*\.target",),
        SettingKind.MAXIMUM: (r"codecov\.coverage\.status\..*\.threshold",),
        SettingKind.DEFAULT_ON_FLAG: (r"codecov\.coverage\.status\.(?:project|patch)",),
        SettingKind.EXCLUDED_FILES: (r"codecov\.ignore",),
    },
)
