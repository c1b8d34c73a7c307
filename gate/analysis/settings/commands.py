"""Extracts the checks from a script, with the options that affect their strictness.

Commands are split lexically, not with `support.shell`. A quoted separator must also split, so that
the check in `sh -c "cd app && test || true"` is found. The resulting text of a command is part of
waiver fingerprints.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from gate.model.facts.settings import Bypass, BypassKind, CheckCommand, CheckPurpose
from gate.plugins.settings import CheckTool, SettingsCatalog, Step, StepKind

_MAX_WORD_LENGTH = 300
_SEPARATOR = r"(&&|\|\||[;|])"
_WORD = r"""(?:"[^"]*+"|'[^']*+'|[^\s()])++"""
_ALWAYS_SUCCEEDS = r"(?:true|:|exit 0|echo\b.*)\)?"
_NOT_A_CHECK = (
    r"^(?:echo|printf|rm|cp|mv|cd|mkdir|cat|git|grep|which|chmod|curl|\[+) "
    r"| --(?:version|help|write|fix)(?: |$)"
)
_INSTALL_SUBCOMMANDS = ("install", "add", "i")
_PACKAGE_OPTIONS = ("--with", "--group", "--extra")
_PATH_OPTION = r"-c|--(?:cov|ignore|deselect|exclude|config|junit|root)[\w-]*"
_MIN_COVERAGE_OPTION = r"--(?:cov-)?fail-under(?:-lines)?[= ](\d+(?:\.\d+)?)"
_TASK_NAME_PATTERNS = {
    CheckPurpose.LINT: r"lint|\bvet\b|clippy",
    CheckPurpose.TYPES: r"type-?check|\btyp(?:es|ing)\b",
    CheckPurpose.TEST: r"(?:\b|_)(?:tests?|e2e|coverage)(?:\b|_)",
    CheckPurpose.UNKNOWN: r"\b(?:check|verify|validate)\b|[:/]ci\b",
}
_LEADING_DASH = Bypass("a leading `-`", BypassKind.LEADING_DASH)


def read_commands(catalog: SettingsCatalog, data: bytes, path: str) -> list[CheckCommand]:
    """List the checks that the file `path` runs. Raise `GateError` if it cannot be parsed."""
    read_steps = catalog.script_readers.get(path)
    steps = read_steps(data, path) if read_steps else ()
    return [command for step in steps for command in parse_step(catalog, step)]


def split_recipe(text: str, bypasses: frozenset[Bypass] = frozenset()) -> Iterator[Step]:
    """Yield a step per line of a recipe, in which a leading dash ignores the line's failure."""
    for line in text.replace("\\\n", " ").split("\n"):
        command = line.strip().lstrip("@")
        dash = {_LEADING_DASH} if command.startswith("-") else set()
        yield Step(command.lstrip("-@ "), bypasses | dash)


def parse_step(catalog: SettingsCatalog, step: Step) -> Iterator[CheckCommand]:
    match step.kind:
        case StepKind.REUSABLE_WORKFLOW:
            yield CheckCommand(step.text, CheckPurpose.UNKNOWN, step.text, step.bypasses)
        case StepKind.ACTION:
            for name, tool in catalog.tools.items():
                if tool.github_action == step.text:
                    yield CheckCommand(name, tool.purpose, step.text, step.bypasses)
        case StepKind.SHELL:
            for text, bypasses in _split_script(step.text):
                if command := _parse_command(catalog, text):
                    yield command._replace(bypasses=step.bypasses | bypasses)


def _split_script(script: str) -> Iterator[tuple[str, set[Bypass]]]:
    """Yield each command with the shell constructs that ignore its failure."""
    handles_exit_status = "exit $" in script or "if " in script
    script_bypasses = set()
    for line in script.replace("\\\n", " ").split("\n"):
        line = line.partition(" #")[0].strip()
        if line.startswith("#"):
            continue
        if line in ("set +e", "exit 0") and not handles_exit_status:
            script_bypasses.add(Bypass(line))
        parts = [part.strip() for part in re.split(_SEPARATOR, line)]
        bypasses = set(script_bypasses)
        if parts[-2:-1] in (["||"], [";"]) and re.fullmatch(_ALWAYS_SUCCEEDS, parts[-1]):
            bypasses.add(Bypass(" ".join(parts[-2:])))
        for text in parts[::2]:
            yield text, bypasses


def _parse_command(catalog: SettingsCatalog, text: str) -> CheckCommand | None:
    if re.search(_NOT_A_CHECK, text):
        return None
    words = [word.strip("\"'")[:_MAX_WORD_LENGTH] for word in re.findall(_WORD, text)]
    # A toolchain selector such as `+nightly` can precede the subcommand.
    words = [word for word in words if not word.startswith("+")]
    basenames = (word.rpartition("/")[2] for word in words)
    names = [catalog.command_aliases.get(name, name) for name in basenames]
    for index, name in enumerate(names):
        is_package_name = index > 0 and words[index - 1] in _PACKAGE_OPTIONS
        if name in _INSTALL_SUBCOMMANDS:
            return None
        for tool_name in (" ".join(names[index : index + 2]), name):
            if tool_name in catalog.tools and not is_package_name:
                arguments = words[index + len(tool_name.split()) :]
                return _create_command(
                    catalog, tool_name, catalog.tools[tool_name], text, arguments
                )
    return _parse_task_invocation(catalog, text, words)


def _parse_task_invocation(
    catalog: SettingsCatalog, text: str, words: list[str]
) -> CheckCommand | None:
    """Recognize a script or task whose name indicates a check."""
    starts = [
        index
        for index, word in enumerate(words[:3])
        if any(re.search(pattern, word) for pattern in catalog.task_runners)
    ]
    for word in words[starts[0] : starts[0] + 5] if starts else ():
        for purpose, pattern in _TASK_NAME_PATTERNS.items():
            if re.search(pattern, word) and not word.startswith("-"):
                tool = CheckTool(purpose, catalog.lenient_task_options)
                return _create_command(catalog, word, tool, text, words)
    return None


def _create_command(
    catalog: SettingsCatalog, name: str, tool: CheckTool, text: str, arguments: list[str]
) -> CheckCommand:
    flags = (argument.removesuffix("=true") for argument in arguments)
    options = {catalog.command_aliases.get(flag, flag) for flag in flags}
    for option, value in pairwise(arguments):
        if option.startswith("-"):
            options |= {f"{option}={value}", f"{option}{value}"}
    lenient_options = tool.lenient_options.split()
    prefixes = tuple(option for option in lenient_options if option.endswith("="))
    min_coverage = re.search(_MIN_COVERAGE_OPTION, text)
    return CheckCommand(
        name,
        tool.purpose,
        " ".join(text.split()),
        lenient_options=frozenset(
            option for option in options if option in lenient_options or option.startswith(prefixes)
        ),
        strict_options=frozenset(options.intersection(tool.strict_options.split())),
        min_coverage=float(min_coverage[1]) if min_coverage else 0,
        test_paths=frozenset(_extract_test_paths(tool, arguments)),
    )


def _extract_test_paths(tool: CheckTool, arguments: list[str]) -> Iterator[str]:
    if tool.test_path_pattern is None:
        return
    for previous, argument in pairwise(["", *arguments]):
        match = re.fullmatch(rf"(?:\./)?({tool.test_path_pattern})(?:::.*)?", argument)
        if match and not re.fullmatch(_PATH_OPTION, previous):
            yield match[1].rstrip("/")
