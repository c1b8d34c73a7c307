"""PHP's tools, as they appear in a project's scripts."""

from gate.model.scripts import Invocation, Script
from gate.plugins.project import Project
from gate.plugins.scripts import KnownTool, ScriptSupport
from gate.support.config_files import as_strings, get_table

_BIN = r"(?:\./)?vendor/bin/"


def _resolve_composer_script(invocation: Invocation, project: Project) -> list[Script] | None:
    if invocation.words[0] != "composer":
        return None
    names = [word for word in invocation.words[1:] if word not in ("run", "run-script")]
    scripts = get_table(project.read_document("composer.json"), "scripts")
    if len(names) != 1 or names[0] not in scripts:
        return None
    path = project.resolve_path("composer.json")
    lines = as_strings(scripts[names[0]])
    return [invocation.create_child_script(_qualify_program(line), source=path) for line in lines]


def _qualify_program(line: str) -> str:
    """Composer puts `vendor/bin` on `PATH`, and `@name` calls another script."""
    if line.startswith("@"):
        return f"composer {line[1:]}"
    return f"vendor/bin/{line}" if line.startswith(("phpunit", "pest")) else line


SCRIPTS = ScriptSupport(
    manifests=("composer.json",),
    tools=(
        KnownTool(
            "test",
            f"{_BIN}(?:phpunit|pest)",
            report_options=r"--(?:coverage-(?:clover|cobertura|html|xml)|log-junit)[= ]\S+",
        ),
    ),
    task_resolvers=(_resolve_composer_script,),
)
