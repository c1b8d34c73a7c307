"""The options and settings that affect the strictness of JavaScript and TypeScript tools."""

from collections.abc import Iterator

from ast_grep_py import SgNode, SgRoot

from gate.analysis.settings.settings_files import create_reader
from gate.model.facts.settings import CheckPurpose, SettingKind
from gate.plugins.settings import (
    TEST_DIRECTORY_PATTERN,
    CheckSettings,
    CheckTool,
    SettingsFile,
    Step,
    ToolTraits,
)
from gate.support.config_files import (
    as_strings,
    decode_config,
    flatten_config,
    get_table,
    load_config,
)

_SCRIPT_EXTENSION = r"\.[cm]?[jt]s"
_JEST = CheckTool(
    CheckPurpose.TEST,
    "--passWithNoTests -u --update --updateSnapshot -t= --testNamePattern= --retry= --exclude= "
    "--testPathIgnorePatterns= --onlyChanged --dangerouslyIgnoreUnhandledErrors",
    test_path_pattern=TEST_DIRECTORY_PATTERN,
)
_TEST_RUNNER_TRAITS = ToolTraits(
    runs_without_settings=True,
    # Type tests and browser tests have runners of their own.
    test_file_pattern=r"^(?!.*(?:\.test-d\.|\be2e\b|playwright|cypress)).*\.(?:[cm]?[jt]s|[jt]sx)$",
)


def _read_package_scripts(data: bytes, path: str) -> Iterator[Step]:
    scripts = get_table(load_config(data, path), "scripts")
    return map(Step, as_strings(list(scripts.values())))


def _read_js_config(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    return _find_literals(SgRoot(decode_config(data, path), "typescript").root(), "")


def _find_literals(node: SgNode, key: str) -> Iterator[tuple[str, str]]:
    """Yield the unconditional literals under `node`, with the object keys that lead to them."""
    kind = node.kind()
    if kind == "pair" and (name := node.field("key")) and (value := node.field("value")):
        yield from _find_literals(value, key + "." + name.text().strip("\"'"))
    elif kind in ("string", "number", "true", "false", "unary_expression"):
        yield key, node.text().strip("\"'")
    elif kind != "ternary_expression":
        if kind == "call_expression" and node.text().startswith("globalIgnores"):
            key = ".ignores"
        for child in node.children():
            yield from _find_literals(child, key)


def _read_json_or_yaml(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    is_json = decode_config(data, path).lstrip().startswith(("{", "/"))
    return flatten_config(load_config(data, path, "json" if is_json else "yaml"))


def _read_biome_config(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    """Biome 2 replaced the lists named `ignore` with negated patterns in `includes`."""
    for key, value in flatten_config(load_config(data, path, "json")):
        if key.endswith(".includes") and value.startswith("!"):
            yield f"{key.removesuffix('includes')}ignore", value.lstrip("!")
        else:
            yield key, value


def _read_ignore_file(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    lines = decode_config(data, path).split("\n")
    return (("", line) for line in lines if line.strip() and line[0] not in "#!")


SETTINGS = CheckSettings(
    tools={
        "jest": _JEST,
        "vitest": _JEST,
        "mocha": CheckTool(
            CheckPurpose.TEST, "-g= --grep= -f= --fgrep= --ignore= --retries=", "--forbid-only"
        ),
        "node --test": CheckTool(
            CheckPurpose.TEST, "--test-name-pattern= --test-skip-pattern= --test-only"
        ),
        "playwright test": CheckTool(
            CheckPurpose.TEST, "--grep= --grep-invert= --retries= -u --update-snapshots"
        ),
        "eslint": CheckTool(CheckPurpose.LINT, "--quiet --ignore-pattern=", "--max-warnings=0"),
        "tsc": CheckTool(CheckPurpose.TYPES, "--noCheck", "--strict"),
        **dict.fromkeys(("ava", "bun test", "deno test"), CheckTool(CheckPurpose.TEST)),
        "biome": CheckTool(
            CheckPurpose.LINT,
            "--skip= --only= --diagnostic-level=error --skip-parse-errors --changed --staged "
            "--linter-enabled=false --formatter-enabled=false",
            "--error-on-warnings",
        ),
        "oxlint": CheckTool(
            CheckPurpose.LINT,
            "-A= --allow= --quiet --ignore-pattern=",
            "--deny-warnings --max-warnings=0 --type-aware",
        ),
        "prettier": CheckTool(CheckPurpose.LINT, "--require-pragma"),
        **dict.fromkeys(("vue-tsc", "tsgo"), CheckTool(CheckPurpose.TYPES)),
    },
    task_runners=(r"^(?:npm|pnpm|yarn|bun|turbo|nx)$", rf"{_SCRIPT_EXTENSION}$"),
    lenient_task_options=_JEST.lenient_options,
    script_readers={r"package\.json": _read_package_scripts},
    settings_files=(
        SettingsFile(r"package\.json", create_reader(), is_shared=True),
        SettingsFile(r"[jt]sconfig[\w.-]*\.json", create_reader(), "tsc"),
        SettingsFile(r"\.eslintrc", _read_json_or_yaml, "eslint"),
        SettingsFile(r"\.eslintrc\.(?:json|ya?ml)", create_reader(), "eslint"),
        SettingsFile(
            rf"(?:\.eslintrc|eslint\.config){_SCRIPT_EXTENSION}", _read_js_config, "eslint"
        ),
        SettingsFile(r"\.eslintignore", _read_ignore_file, "eslint.ignores"),
        SettingsFile(r"biome\.jsonc?", _read_biome_config, "biome"),
        SettingsFile(r"\.oxlintrc\.jsonc?", create_reader("json"), "oxlint"),
        SettingsFile(rf"oxlint\.config{_SCRIPT_EXTENSION}", _read_js_config, "oxlint"),
        SettingsFile(r"\.prettierignore", _read_ignore_file, "prettier.ignores"),
        SettingsFile(r"jest\.config\.json", create_reader(), "jest"),
        SettingsFile(rf"jest\.config{_SCRIPT_EXTENSION}", _read_js_config, "jest"),
        SettingsFile(rf"vite(?:st)?\.config{_SCRIPT_EXTENSION}", _read_js_config, "vitest"),
        SettingsFile(rf"playwright\.config{_SCRIPT_EXTENSION}", _read_js_config, "playwright"),
        SettingsFile(r"\.mocharc\.jsonc?", create_reader("json"), "mocha"),
        SettingsFile(r"\.mocharc\.ya?ml", create_reader(), "mocha"),
        SettingsFile(rf"\.mocharc{_SCRIPT_EXTENSION}", _read_js_config, "mocha"),
        SettingsFile(r"\.(?:nyc|c8)rc(?:\.json)?", create_reader("json"), "nyc"),
        SettingsFile(r"\.nycrc\.ya?ml", create_reader(), "nyc"),
        SettingsFile(rf"nyc\.config{_SCRIPT_EXTENSION}", _read_js_config, "nyc"),
    ),
    key_aliases={r"^eslint(?:Config)?(?:\.overrides)?": "eslint", r"^c8": "nyc"},
    key_patterns={
        SettingKind.STRICT_FLAG: (
            r"tsc\.compilerOptions\.(?:strict\w*|noImplicit\w+|noUnchecked\w+|noUnused\w+|checkJs)",
            r"tsc\.compilerOptions\.(?:noFallthroughCasesInSwitch|exactOptionalPropertyTypes)",
            r"nyc\.check_coverage|(?:mocha|playwright)\.forbid_?[oO]nly",
        ),
        SettingKind.DEFAULT_ON_FLAG: (
            r"tsc\.compilerOptions\.(?:strict\w*|noImplicit(?:Any|This))",
            r"biome\.linter\.(?:enabled|rules\.recommended)|biome\.formatter\.enabled",
        ),
        SettingKind.LENIENT_FLAG: (
            r"tsc\.compilerOptions\.noCheck",
            r"(?:jest|vitest\.test)\.(?:passWithNoTests|dangerouslyIgnoreUnhandledErrors|update)",
        ),
        SettingKind.MINIMUM: (
            r"(?:jest\.coverageThreshold|vitest\.test\.coverage|nyc)\b.*"
            r"\.(?:lines|branches|functions|statements)",
        ),
        SettingKind.MAXIMUM: (r"vitest\.test\.retry|(?:mocha|playwright)\.retries",),
        SettingKind.SEVERITY: (
            r"eslint\.(?:.*\.)?rules\.[^.]+|biome\..*rules\.\w+\.\w+(?:\.level)?",
            r"oxlint\.(?:overrides\.)?(?:rules|categories)\.[^.]+",
        ),
        SettingKind.IGNORED_RULES: (r"mocha\.f?grep|(?:jest|vitest\.test)\.testNamePattern",),
        SettingKind.EXCLUDED_FILES: (
            r"tsc\.(?:extend_)?exclude|eslint\.(?:ignores|ignorePatterns)",
            r"biome\.(?:files|linter|formatter)\.ignore|oxlint\.ignorePatterns|prettier\.ignores",
            r"jest\.coveragePathIgnorePatterns|vitest\.test\.coverage\.exclude|nyc\.exclude",
        ),
        SettingKind.INCLUDED_FILES: (r"jest\.collectCoverageFrom",),
        SettingKind.EXCLUDED_TESTS: (
            r"jest\.(?:.*\.)?testPathIgnorePatterns|vitest\.test\.exclude",
            r"mocha\.(?:ignore|exclude)|playwright\.testIgnore",
        ),
        SettingKind.INCLUDED_TESTS: (r"jest\.testMatch|vitest\.test\.include|mocha\.spec",),
    },
    tool_traits={
        **dict.fromkeys(("jest", "vitest", "mocha", "playwright"), _TEST_RUNNER_TRAITS),
        "tsc": ToolTraits(default_file="tsconfig.json", strict_key="compilerOptions.strict"),
    },
)
