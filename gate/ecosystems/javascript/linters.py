"""The linters, type checkers and formatters of JavaScript and TypeScript."""

from gate.ecosystems.javascript import linter_output
from gate.ecosystems.javascript.test_runners import preload_hooks
from gate.plugins.tools import Autofix, Linter

_BIOME_FIX_OPTIONS = ("--fix", "--write", "--apply", "--apply-unsafe", "--unsafe", "--suppress")

LINTERS = (
    Linter(
        names=("eslint",),
        crash_patterns=(r"Oops! Something went wrong!", r"FATAL ERROR: "),
        # `npm run` bypasses shims, so the hook disables autofix, for all of these and Stylelint.
        prepare_run=preload_hooks,
    ),
    Linter(names=("tsc",), abort_patterns=(r"error TS1\d{3}:",)),
    Linter(names=("oxlint",), parse_output=linter_output.parse_oxlint_output),
    Linter(names=("prettier",), parse_output=linter_output.parse_prettier_output),
    Linter(
        names=("biome",),
        parse_output=linter_output.parse_biome_output,
        format_message=linter_output.BIOME_FORMAT_MESSAGES,
        location_pattern=linter_output.BIOME_FORMAT_ANNOTATION,
        # These apply to the standalone binary, which does not load the hook.
        autofixes=tuple(
            Autofix(command, remove=_BIOME_FIX_OPTIONS, launchers=("npx",), uses_shim=False)
            for command in ("biome check", "biome format", "biome lint")
        ),
    ),
)
