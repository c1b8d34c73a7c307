"""The options and settings that affect the strictness of RuboCop."""

from gate.analysis.settings.settings_files import create_reader
from gate.model.facts.settings import CheckPurpose, SettingKind
from gate.plugins.settings import CheckSettings, CheckTool, SettingsFile, ToolTraits

SETTINGS = CheckSettings(
    tools={
        "rubocop": CheckTool(
            CheckPurpose.LINT,
            "--except= --only= --lint -l --safe --fail-level= --display-only-fail-level-offenses",
            "--ignore-disable-comments",
        ),
    },
    settings_files=(SettingsFile(r"\.rubocop(?:_todo)?\.ya?ml", create_reader(), "rubocop"),),
    # A finding names the last component of a key, which must include the cop.
    key_aliases={r"^(rubocop\.[\w/]+)\.(Enabled|Exclude|Max)$": r"\1: \2"},
    key_patterns={
        SettingKind.DEFAULT_ON_FLAG: (r"rubocop\.[\w/]+: Enabled",),
        SettingKind.LENIENT_FLAG: (r"rubocop\.AllCops\.DisabledByDefault",),
        SettingKind.MAXIMUM: (r"rubocop\.(?:Metrics/\w+|Layout/LineLength): Max",),
        SettingKind.EXCLUDED_FILES: (r"rubocop\.[\w/]+: Exclude",),
    },
    tool_traits={"rubocop": ToolTraits(preset_keys=("require", "inherit_from"))},
)
