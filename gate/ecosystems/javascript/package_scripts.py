"""Reads package scripts, and resolves the commands that call them."""

import re
from fnmatch import fnmatchcase

from msgspec import Struct

from gate.model.scripts import Invocation, Script
from gate.plugins.project import Project
from gate.support.config_files import get_table
from gate.support.shell import unquote_word

_SCRIPT_CALL = (
    r"(npm|pnpm|yarn|bun|node)(?: -s| --silent)?( run| run-script| --run)?"
    r"(?: -s| --silent| --if-present)? (\w[\w:.-]*)(?: --if-present)?(?: --(?= ))?(.*)"
)
_PACKAGE_SELECTOR = (
    r"(?:npm|pnpm|yarn|bun)(?: (?!-- )\S+)*?"
    r"( (?:--filter|-F|--workspace|-w|workspace|--prefix|-C|--dir|--cwd)[ =](\S+))"
)


class ScriptCall(Struct, frozen=True):
    name: str
    arguments: str
    """Empty, or the arguments with a leading space."""


def read_package_scripts(project: Project) -> dict[str, str]:
    scripts = get_table(project.read_document("package.json"), "scripts")
    return {
        name: text
        for name, text in scripts.items()
        if isinstance(text, str) and "no test specified" not in text
    }


def parse_script_call(invocation: Invocation) -> ScriptCall | None:
    if not (match := re.fullmatch(_SCRIPT_CALL, invocation.text)):
        return None
    manager, subcommand, name, arguments = match.groups()
    is_builtin = manager == "node" or (manager, name) in (("bun", "test"), ("bun", "build"))
    if not subcommand and (is_builtin or (manager == "npm" and name != "test")):
        return None
    return ScriptCall(name, arguments)


def resolve_package_selector(invocation: Invocation, project: Project) -> list[Script] | None:
    """Resolve a call such as `pnpm --filter web test` to `pnpm test` in that directory."""
    if not (match := re.match(_PACKAGE_SELECTOR, invocation.text)):
        return None
    package = project.enter_directory(unquote_word(match[2]))
    if not package.has_any("package.json"):
        return None
    text = invocation.text.replace(match[1], "", 1)
    return [invocation.create_child_script(text, directory=package.directory)]


def resolve_package_script(invocation: Invocation, project: Project) -> list[Script] | None:
    call = parse_script_call(invocation)
    scripts = read_package_scripts(project) if call else {}
    if not call or call.name not in scripts:
        return None
    if re.search(r" --(?:workspaces?|prefix|filter)\b| -w\b", call.arguments):
        return None
    texts = (
        scripts.get(f"pre{call.name}"),
        scripts[call.name] + call.arguments,
        scripts.get(f"post{call.name}"),
    )
    path = project.resolve_path("package.json")
    return [invocation.create_child_script(text, source=path) for text in texts if text]


def resolve_script_list(invocation: Invocation, project: Project) -> list[Script] | None:
    if invocation.words[0] not in ("npm-run-all", "run-s", "run-p"):
        return None
    return [
        invocation.create_child_script(f"npm run {name}")
        for pattern in map(unquote_word, invocation.words[1:])
        for name in read_package_scripts(project)
        if fnmatchcase(name, pattern) and ("**" in pattern or name.count(":") == pattern.count(":"))
    ]
