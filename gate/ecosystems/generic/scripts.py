"""The script sources that all stacks share: workflows, pre-commit, Make and shell scripts."""

import re

from gate.ecosystems.generic import makefile, pre_commit, workflow_scripts
from gate.model.scripts import Invocation, Script
from gate.plugins.project import Project
from gate.plugins.scripts import Precedence, ScriptSource, ScriptSupport, create_launcher_resolver
from gate.support.shell import SCRIPT_INVOCATION, unquote_word


def _resolve_shell_script(invocation: Invocation, project: Project) -> list[Script] | None:
    if re.match(r"(?:ba)?sh -\w*c ", invocation.text):
        return [invocation.create_child_script(unquote_word(invocation.words[2]))]
    if not (match := re.match(SCRIPT_INVOCATION, invocation.text)):
        return None
    path = project.resolve_path(match[1])
    text, names_shell = project.tree.read_text(path), match.start(1) > 0
    # A build tool's wrapper is a shell script too, but it is recognized by its name.
    if path.endswith(("mvnw", "gradlew")) or not text:
        return None
    is_shell_script = names_shell or re.match(r"#!.*sh\b", text)
    return [invocation.create_child_script(text, source=path)] if is_shell_script else None


SCRIPTS = ScriptSupport(
    sources=(
        ScriptSource(Precedence.WORKFLOW, workflow_scripts.list_workflow_scripts),
        ScriptSource(Precedence.HOOK, pre_commit.list_hook_scripts),
        ScriptSource(Precedence.FALLBACK, makefile.list_make_scripts),
    ),
    task_resolvers=(
        makefile.resolve_make_targets,
        _resolve_shell_script,
        create_launcher_resolver(r"(?:env|time|exec|timeout \d+\w?) "),
    ),
)
