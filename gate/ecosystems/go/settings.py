"""The options and settings that affect the strictness of Go's tools."""

from gate.analysis.settings.settings_files import create_reader
from gate.model.facts.settings import CheckPurpose, SettingKind
from gate.plugins.settings import CheckSettings, CheckTool, SettingsFile, ToolTraits

_RETIRED_LINTERS = (
    "deadcode execinquery exhaustivestruct exportloopref gas goerr113 golint gomnd gosimple "
    "ifshort interfacer maligned megacheck nosnakecase scopelint structcheck stylecheck tenv "
    "typecheck varcheck vet"
)

SETTINGS = CheckSettings(
    tools={
        "go test": CheckTool(CheckPurpose.TEST, "-run= -skip= -short -vet=", "-race ./..."),
        "gofmt": CheckTool(CheckPurpose.LINT, "", "-s", superseded_by="golangci-lint"),
        "gotestsum": CheckTool(CheckPurpose.TEST),
        "go vet": CheckTool(CheckPurpose.LINT, "", "./...", superseded_by="golangci-lint"),
        "staticcheck": CheckTool(CheckPurpose.LINT, superseded_by="golangci-lint"),
        "golangci-lint": CheckTool(
            CheckPurpose.LINT,
            "--disable= -D= --issues-exit-code= --new --new-from-rev=",
            github_action="golangci/golangci-lint-action",
        ),
    },
    settings_files=(SettingsFile(r"\.golangci\.(?:json|ya?ml|toml)", create_reader(), "golangci"),),
    key_patterns={
        SettingKind.STRICT_FLAG: (r"golangci\.linters\.enable_all",),
        SettingKind.DEFAULT_ON_FLAG: (r"golangci\.run\.tests",),
        SettingKind.ENABLED_RULES: (r"golangci\.(?:linters|formatters)\.enable",),
        SettingKind.IGNORED_RULES: (r"golangci\.linters\.disable",),
        SettingKind.EXCLUDED_FILES: (
            r"golangci\.(?:run\.skip_|issues\.exclude_)(?:dirs|files)",
            r"golangci\.linters\.exclusions\.paths",
        ),
    },
    tool_traits={
        "golangci": ToolTraits(
            preset_keys=("linters.default",), retired_rules=tuple(_RETIRED_LINTERS.split())
        )
    },
)
