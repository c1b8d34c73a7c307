"""The options and settings that affect the strictness of Rust's tools."""

from copy import replace

from gate.analysis.settings.settings_files import create_reader
from gate.model.facts.settings import CheckPurpose, SettingKind
from gate.plugins.settings import CheckSettings, CheckTool, SettingsFile, ToolTraits

_STRICT_OPTIONS = "--locked --frozen --workspace --all-targets --all-features -Dwarnings"
_COMPILE_CHECK = CheckTool(CheckPurpose.TYPES, "--exclude=", _STRICT_OPTIONS)

SETTINGS = CheckSettings(
    tools={
        "cargo test": CheckTool(CheckPurpose.TEST, "--skip= --exclude= --no-run", _STRICT_OPTIONS),
        "cargo nextest": CheckTool(
            CheckPurpose.TEST, "--skip= --exclude= --retries= -E=", _STRICT_OPTIONS
        ),
        "cargo clippy": CheckTool(
            CheckPurpose.LINT, "-A= --allow= --cap-lints= --exclude=", _STRICT_OPTIONS
        ),
        "cargo fmt": CheckTool(CheckPurpose.LINT, "", "--check --workspace"),
        "cargo check": replace(_COMPILE_CHECK, superseded_by="cargo clippy"),
        "cargo build": replace(_COMPILE_CHECK, superseded_by="cargo test"),
    },
    command_aliases={"--all": "--workspace"},
    settings_files=(
        SettingsFile(r"Cargo\.toml", create_reader(), "cargo"),
        SettingsFile(r"\.?rustfmt\.toml", create_reader(), "rustfmt"),
        SettingsFile(r"nextest\.toml", create_reader(), "nextest"),
    ),
    key_aliases={r"^cargo\.workspace": "cargo"},
    key_patterns={
        SettingKind.DEFAULT_ON_FLAG: (
            r"cargo\.(?:package\.autotests|lib\.doctest|(?:lib|test)\.(?:test|harness))",
        ),
        SettingKind.LENIENT_FLAG: (r"rustfmt\.disable_all_formatting",),
        SettingKind.EXCLUDED_FILES: (r"rustfmt\.ignore",),
        SettingKind.MAXIMUM: (r"nextest\..*\.retries(?:\.count)?",),
        SettingKind.SEVERITY: (r"cargo\.lints\.\w+\.\w+(?:\.level)?",),
        SettingKind.IGNORED_RULES: (r"nextest\..*\.default_filter",),
    },
    tool_traits={
        "cargo": ToolTraits(preset_keys=("lints.workspace",)),
        "nextest": ToolTraits(runs_without_settings=True),
        "rustfmt": ToolTraits(runs_without_settings=True),
    },
)
