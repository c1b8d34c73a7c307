"""The options and settings that affect the strictness of Maven and Gradle builds."""

import re
from collections.abc import Iterator
from typing import Any

from gate.analysis.settings.settings_files import extract_quoted_strings
from gate.ecosystems.jvm.manifests import GRADLE_COMMENT
from gate.model.facts.settings import CheckPurpose, SettingKind
from gate.plugins.settings import CheckSettings, CheckTool, SettingsFile, ToolTraits
from gate.support.config_files import decode_config, flatten_config, load_config

_GRADLE_STATEMENT = r"(?<![\w.])([\w.]++)([^{}\n;]{0,200}+)(\{?)|\}"
_TEST_PLUGIN = r"maven\..*(?:surefire|failsafe)_plugin\..*"
_CHECK_PLUGIN = r"maven\..*(?:surefire|failsafe|checkstyle|spotbugs|pmd|jacoco|enforcer|spotless).*"
_BUILD_TOOL_TRAITS = ToolTraits(test_file_pattern=r"\.(?:java|kt)$", significant_rules=("-Werror",))


def _read_pom(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    return flatten_config(load_config(data, path), qualify_key=_append_plugin_id)


def _append_plugin_id(key: str, element: dict[str, Any]) -> str:
    is_plugin = key.endswith(".plugin") and "artifactId" in element
    return f"{key}.{element['artifactId']}" if is_plugin else key


def _read_gradle_script(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    """Yield (key, value) pairs. A key is the enclosing block names plus a statement's name."""
    text = re.sub(GRADLE_COMMENT, "", decode_config(data, path))
    blocks: list[str] = []
    for statement in re.finditer(_GRADLE_STATEMENT, text):
        name, arguments, opening_brace = statement.groups()
        if statement[0] == "}":
            del blocks[-1:]
        elif opening_brace:
            blocks.append("test" if re.search(r"\b[tT]est\b", statement[0]) else name)
        else:
            key = ".".join(["", *blocks[-5:], name.removesuffix(".set")])
            first_word = re.findall(r"\d+(?:\.\d+)?|\w+", arguments)[:1]
            for value in extract_quoted_strings(arguments) or first_word:
                yield key, value


SETTINGS = CheckSettings(
    tools={
        "mvn": CheckTool(
            CheckPurpose.TEST,
            "-DskipTests -DskipITs -Dmaven.test.failure.ignore -DtestFailureIgnore -fn "
            "--fail-never -Dtest= -Dsurefire.rerunFailingTestsCount= -Dcheckstyle.skip "
            "-Djacoco.skip -Dspotbugs.skip -Dspotless.check.skip -Dpmd.skip -Denforcer.skip",
        ),
        "gradle": CheckTool(CheckPurpose.TEST, "-x= --exclude-task= --tests="),
    },
    command_aliases={"mvnw": "mvn", "gradlew": "gradle", "-Dmaven.test.skip": "-DskipTests"},
    settings_files=(
        SettingsFile(r"pom\.xml", _read_pom, "maven"),
        SettingsFile(r"build\.gradle(?:\.kts)?", _read_gradle_script, "gradle"),
    ),
    key_patterns={
        SettingKind.STRICT_FLAG: (r"maven\..*\.failOnWarnings?|gradle\..*[wW]arningsAsErrors",),
        SettingKind.DEFAULT_ON_FLAG: (
            _CHECK_PLUGIN + r"\.(?:failOnViolation|failsOnError|failOnError|haltOnFailure)",
            r"gradle\.(?:.*\.)?test\.(?:enabled|isEnabled|onlyIf)",
        ),
        SettingKind.LENIENT_FLAG: (
            r"maven\.properties\.(?:skip(?:Tests|ITs)|maven\.test\.(?:skip|failure\.ignore))",
            r"maven\.properties\.(?:checkstyle|spotbugs|pmd|jacoco|enforcer)\.skip",
            _CHECK_PLUGIN + r"\.(?:skip|skipTests|skipITs|testFailureIgnore)",
            r"gradle\..*(?:ignoreFailures|isIgnoreFailures)",
        ),
        SettingKind.MINIMUM: (r"maven\..*jacoco.*\.minimum|gradle\..*\.limit\.minimum",),
        SettingKind.MAXIMUM: (
            r"maven\..*rerunFailingTestsCount|gradle\..*maxRetries",
            r"maven\..*\.maxAllowedViolations|gradle\..*\.max(?:Warnings|Errors)",
        ),
        SettingKind.ENABLED_RULES: (r"maven\..*\.compilerArgs\.\w+|gradle\..*compilerArgs.*",),
        SettingKind.IGNORED_RULES: (
            _TEST_PLUGIN + r"\.excludedGroups|gradle\..*\.exclude(?:Tags|Categories|TestsMatching)",
        ),
        SettingKind.EXCLUDED_TESTS: (
            _TEST_PLUGIN + r"\.excludes\.exclude|gradle\.(?:.*\.)?test\.exclude",
        ),
        SettingKind.INCLUDED_TESTS: (_TEST_PLUGIN + r"\.includes\.include",),
    },
    tool_traits={"maven": _BUILD_TOOL_TRAITS, "gradle": _BUILD_TOOL_TRAITS},
)
