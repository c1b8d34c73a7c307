"""JavaScript's tools and launchers, as they appear in a project's scripts."""

import posixpath
import re
from collections.abc import Iterator
from copy import replace

from gate.ecosystems.javascript.package_scripts import (
    ScriptCall,
    parse_script_call,
    read_package_scripts,
    resolve_package_script,
    resolve_package_selector,
    resolve_script_list,
)
from gate.model.policy import Stage
from gate.model.scripts import DeclaredCommand, Invocation, Script
from gate.plugins.project import Project
from gate.plugins.scripts import (
    KnownTool,
    Precedence,
    ScriptCatalog,
    ScriptSource,
    ScriptSupport,
    create_launcher_resolver,
    recognize_tool,
)

PACKAGE_SCRIPT_PREFIX = "run "
"""Starts the `DeclaredCommand.text` of a package script. The package manager precedes it."""

_SCRIPT_NAMES: dict[Stage, tuple[str, ...]] = {
    "test": ("test",),
    "lint": ("lint",),
    "typecheck": (
        "typecheck",
        "type-check",
        "check-types",
        "check:types",
        "check:type",
        "test:types",
    ),
}
_OTHER_CHECK_SCRIPTS = r"(?:format|fmt|prettier)[:-]check|check[:-](?:format|fmt)"
_TEST_SCRIPT_VARIANTS = r"tests?[:-](?:unit|ci|cov|coverage|all)|coverage"
_BUILD_SCRIPTS = r"build|compile|generate|codegen|dev:prepare"
# These need browsers and a running application.
_BROWSER_TEST_RUNNER = r"playwright test|cypress run"
_FORMAT_OPTIONS = r"(?:-f|--format|-o|--output-file|--reporter)[= ]\S+"

_TOOLS = (
    KnownTool(
        "test",
        r"vitest(?! (?:bench|dev|watch|list|typecheck)\b)|jest",
        excluded_options="-u|--update(?:Snapshot)?|--ui|--browser|--merge-reports",
        report_options=r"--shard[= ]\S+",
    ),
    KnownTool("test", r"_?mocha|ava|tap|uvu|bun test|node(?: -\S+)* --test"),
    KnownTool("typecheck", "tsc|vue-tsc|tsgo", excluded_options="-w"),
    KnownTool("typecheck", "tsd"),
    KnownTool("lint", "eslint|oxlint|stylelint|xo|standard", report_options=_FORMAT_OPTIONS),
    KnownTool("lint", "biome (?:check|ci|lint|format)", report_options=_FORMAT_OPTIONS),
    KnownTool("lint", "prettier|oxfmt", "--check|-c|--list-different|-l"),
    KnownTool("build", "prisma generate|svelte-kit sync|nux[it] prepare"),
)


def _list_check_scripts(project: Project, _catalog: ScriptCatalog) -> Iterator[Script]:
    if not project.has_any("package.json"):
        return
    scripts, path = read_package_scripts(project), project.resolve_path("package.json")
    names = [name for group in _SCRIPT_NAMES.values() for name in group if name in scripts]
    for name in names + [name for name in scripts if re.fullmatch(_OTHER_CHECK_SCRIPTS, name)]:
        yield Script(f"npm run {name}", path, f"{path}:{name}", project.directory)


def _resolve_package_binary(invocation: Invocation, _project: Project) -> list[Script] | None:
    """Every package manager but npm runs a package's binary if no script has its name."""
    if not (call := parse_script_call(invocation)):
        return None
    binary = invocation.create_child_script(call.name + call.arguments)
    is_tool = recognize_tool(_TOOLS, Invocation(tuple(binary.text.split()), binary))
    return [binary] if is_tool else None


def _recognize_package_script(invocation: Invocation, project: Project) -> DeclaredCommand | None:
    """Recognize a script that must run as a whole, because it has one step or an unknown one.

    The steps of any other script run separately, so that an old failure in one hides no other.
    """
    project = replace(project, directory=invocation.script.directory)
    call = parse_script_call(invocation)
    if not call or call.name not in read_package_scripts(project) or invocation.may_release:
        return None
    if invocation.children is None or re.search("[$`]", call.arguments):
        return None
    text = f"{PACKAGE_SCRIPT_PREFIX}{call.name}{call.arguments}"
    if re.fullmatch(_BUILD_SCRIPTS, call.name):
        return DeclaredCommand("build", call.name, text, invocation.script)
    leaves = [leaf for leaf in invocation.list_leaves() if leaf.words[0] != "echo"]
    if any(re.match(_BROWSER_TEST_RUNNER, leaf.text) for leaf in leaves):
        return None
    if _delegates_to_packages(invocation, call.name):
        return None
    steps = [
        None if _emits_code(leaf, project) else recognize_tool(_TOOLS, leaf) for leaf in leaves
    ]
    if steps and all(steps):
        step = steps[0]
        is_unedited = step and len(steps) == 1 and step.text == leaves[0].text
        return replace(step, text=text, script=invocation.script) if step and is_unedited else None
    stage = next((s for s, names in _SCRIPT_NAMES.items() if call.name in names), None)
    if re.fullmatch(_TEST_SCRIPT_VARIANTS, call.name):
        stage = "test"
    tool = next((step.tool for step in steps if step and step.stage == stage), call.name)
    return DeclaredCommand(stage, tool, text, invocation.script) if stage else None


def _delegates_to_packages(invocation: Invocation, name: str) -> bool:
    """Return whether the script `name` only calls the script `name` of other packages."""
    steps = [step.children[0] if step.children else step for step in invocation.children or ()]
    return all(
        step.script.directory != invocation.script.directory
        and parse_script_call(step) == ScriptCall(name, "")
        for step in steps
    )


def _recognize_task(invocation: Invocation, project: Project) -> DeclaredCommand | None:
    if _emits_code(invocation, project) and not re.search("[$`]", invocation.text):
        return DeclaredCommand("build", "tsc", invocation.text, invocation.script)
    return _recognize_package_script(invocation, project)


def _emits_code(invocation: Invocation, project: Project) -> bool:
    """Return whether `invocation` is a `tsc` that compiles, rather than only checks."""
    if not re.match(r"(?i)tsc(?!\S|.* --(?:noEmit|watch|version))", invocation.text):
        return False
    option = re.search(r" (?:-p|--project) (\S+)", invocation.text)
    path = posixpath.join(invocation.script.directory, option[1] if option else ".")
    path = path if path.endswith(".json") else posixpath.join(path, "tsconfig.json")
    settings = project.tree.read_text(posixpath.normpath(path))
    return not re.search(r'(?m)^[^/\n]*"noEmit"\s*:\s*true', settings)


SCRIPTS = ScriptSupport(
    manifests=("package.json",),
    tools=_TOOLS,
    recognize_task=_recognize_task,
    sources=(ScriptSource(Precedence.TASK_FILE, _list_check_scripts),),
    task_resolvers=(
        create_launcher_resolver(
            r"(?:npx|bunx|(?:npm|pnpm|yarn) exec|bun x)(?: --no(?:-install)?| --)* |cross-env "
            r"|(?:\./)?node_modules/\.bin/"
        ),
        resolve_package_selector,
        resolve_package_script,
        _resolve_package_binary,
        resolve_script_list,
    ),
)
