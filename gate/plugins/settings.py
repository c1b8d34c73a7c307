"""How an ecosystem's tools are invoked and configured, so that their strictness can be compared.

A settings file is flattened to dotted keys that start with the tool's name and are the same in
every file format, such as `coverage.report.fail_under`. The keys are part of waiver fingerprints.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from types import MappingProxyType

from msgspec import Struct, field

from gate.model.facts.settings import Bypass, CheckPurpose, SettingKind
from gate.plugins.path_table import PathTable

type SettingsReader = Callable[[bytes, str], Iterable[tuple[str, str]]]
"""Takes a file's content and path, and yields keys, each with a leading dot, and values."""
type ScriptReader = Callable[[bytes, str], Iterable[Step]]

TEST_DIRECTORY_PATTERN = r"(?:[\w.-]+/)*tests?\b[\w./-]*"
_MAX_KEY_LENGTH = 300


class CheckTool(Struct, frozen=True):
    """The command line of a test runner, linter or type checker."""

    purpose: CheckPurpose
    lenient_options: str = ""
    """Space-separated options that make the tool less strict. A trailing `=` denotes a value."""
    strict_options: str = ""
    test_path_pattern: str | None = None
    """A regex for the arguments that restrict the run to some tests."""
    superseded_by: str | None = None
    """A tool that performs the same check."""
    github_action: str | None = None


class StepKind(Enum):
    SHELL = auto()
    ACTION = auto()
    REUSABLE_WORKFLOW = auto()


class Step(Struct, frozen=True):
    """Shell text, or the name of an action or workflow, that a script file runs."""

    text: str
    bypasses: frozenset[Bypass] = frozenset()
    kind: StepKind = StepKind.SHELL


class SettingsFile(Struct, frozen=True):
    pattern: str
    """A regex for the last components of the path."""
    read: SettingsReader
    key_prefix: str = ""
    """The tool that the file configures, unless the file's sections name the tools."""
    is_shared: bool = False
    """Whether the file configures several tools. A tool's dedicated file takes precedence."""


class ToolTraits(Struct, frozen=True):
    """Tool-specific inputs to the comparison of settings, other than each key's `SettingKind`."""

    runs_without_settings: bool = False
    """Whether the tool also runs without a settings file, so that adding one can loosen it."""
    default_file: str = ""
    """If set, each settings file is a separate project, and only this one applies by default."""
    test_file_pattern: str = ""
    """A regex that the paths of its tests match."""
    strict_key: str = "strict"
    """The settings key that enables the tool's strict mode."""
    preset_keys: tuple[str, ...] = ()
    """Keys that import other settings, besides the usual `extends`, `plugins` and so on."""
    defaults: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """The default list of rules for each settings key."""
    significant_rules: tuple[str, ...] = ()
    """If not empty, disabling a rule is reported only if the rule is one of these."""
    retired_rules: tuple[str, ...] = ()
    """Rules that the tool has removed or renamed."""


class CheckSettings(Struct, frozen=True, kw_only=True):
    tools: Mapping[str, CheckTool] = field(default_factory=dict)
    """Keyed by executable name, followed by the subcommand if there is one."""
    command_aliases: Mapping[str, str] = field(default_factory=dict)
    """The canonical spelling of executables and options."""
    task_runners: tuple[str, ...] = ()
    """Regexes for a word that starts a named task: an executable or the path of a script."""
    lenient_task_options: str = ""
    """The `lenient_options` that a task forwards to its tool."""
    script_readers: Mapping[str, ScriptReader] = field(default_factory=dict)
    """Keyed by a regex for the last components of the script's path. The first match applies."""
    settings_files: tuple[SettingsFile, ...] = ()
    key_aliases: Mapping[str, str] = field(default_factory=dict)
    """Regex substitutions that normalize a key, in order."""
    key_patterns: Mapping[SettingKind, tuple[str, ...]] = field(default_factory=dict)
    tool_traits: Mapping[str, ToolTraits] = field(default_factory=dict)
    """Keyed by tool name, which is the first component of the tool's settings keys."""


class SettingsCatalog:
    """The merged `CheckSettings` of all ecosystems, since a script can run any of their tools."""

    def __init__(self, ecosystems: Sequence[CheckSettings]) -> None:
        self._ecosystems = ecosystems
        self.tools = _merge_mappings(e.tools for e in ecosystems)
        self.command_aliases = _merge_mappings(e.command_aliases for e in ecosystems)
        self.task_runners = [pattern for e in ecosystems for pattern in e.task_runners]
        self.lenient_task_options = " ".join(e.lenient_task_options for e in ecosystems)
        self.script_readers = PathTable(
            _merge_mappings(e.script_readers for e in ecosystems).items()
        )
        self.settings_files = PathTable(
            (f.pattern, f) for e in ecosystems for f in e.settings_files
        )
        self.key_aliases = _merge_mappings(e.key_aliases for e in ecosystems)
        self._tool_traits = _merge_mappings(e.tool_traits for e in ecosystems)

    def get_traits(self, tool: str) -> ToolTraits:
        return self._tool_traits.get(tool, ToolTraits())

    def classify_key(self, key: str) -> list[SettingKind]:
        if len(key) > _MAX_KEY_LENGTH:
            return []
        return [kind for kind, regex in self._key_regexes.items() if regex.fullmatch(key)]

    @cached_property
    def _key_regexes(self) -> dict[SettingKind, re.Pattern[str]]:
        return {
            kind: re.compile("|".join(patterns))
            for kind in SettingKind
            if (patterns := [p for e in self._ecosystems for p in e.key_patterns.get(kind, ())])
        }


def _merge_mappings[T](mappings: Iterable[Mapping[str, T]]) -> dict[str, T]:
    return {key: value for mapping in mappings for key, value in mapping.items()}
