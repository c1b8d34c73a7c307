"""The scripts that a project's GitHub workflows run on Linux."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from gate.model.scripts import Script
from gate.plugins.github_workflows import (
    WorkflowJob,
    find_bypasses,
    get_action_name,
    list_check_jobs,
)
from gate.plugins.project import Project
from gate.plugins.scripts import ScriptCatalog
from gate.support.config_files import get_table

_OTHER_PLATFORM = r"(?i)windows|macos"
_VARIABLE_USE = r"(?:\benv\.|\$\{?)(\w+)"
_SPECIAL_CONDITION = (
    r"(?i)(?:==|(?<!!)\b(?:startsWith|contains)\([^,]*,)\s*'(?:windows|macos|nightly|pypy|refs/tags"
    r"|release|schedule|workflow_dispatch)|(?<!!)failure\(\)"
)


def list_workflow_scripts(project: Project, catalog: ScriptCatalog) -> Iterator[Script]:
    jobs = list_check_jobs(project) if project.directory == "." else []
    for job in chain.from_iterable(map(WorkflowJob.list_task_variants, jobs)):
        for step in job.steps if _is_ordinary_job(job) else ():
            is_script = "run" in step or get_action_name(step) in catalog.actions
            if is_script and not (find_bypasses(step) or _has_special_condition(step)):
                yield _create_script(job, step, catalog)


def _is_ordinary_job(job: WorkflowJob) -> bool:
    """Return whether `job` runs on Linux, with a stable toolchain."""
    toolchains = (
        job.expand_expressions(f"{step.get('uses')}@{get_table(step, 'with').get('toolchain')}")
        for step in job.steps
    )
    return not (
        re.search(_OTHER_PLATFORM, job.expand_expressions(job.definition.get("runs-on")))
        or _has_special_condition(job.definition)
        or any("@nightly" in toolchain for toolchain in toolchains)
    )


def _has_special_condition(job_or_step: dict[str, Any]) -> bool:
    alternatives = str(job_or_step.get("if")).split("||")
    return all(re.search(_SPECIAL_CONDITION, alternative) for alternative in alternatives)


def _create_script(job: WorkflowJob, step: dict[str, Any], catalog: ScriptCatalog) -> Script:
    if format_script := catalog.actions.get(get_action_name(step)):
        settings = {k: job.expand_expressions(v) for k, v in get_table(step, "with").items()}
        text = format_script(settings)
    else:
        defaults = (get_table(s, "defaults", "run") for s in (job.workflow, job.definition))
        settings = {key: value for table in (*defaults, step) for key, value in table.items()}
        is_shell_script = re.match(r"(?:ba)?sh\b", str(settings.get("shell", "bash")))
        text = job.expand_expressions(step.get("run", "")) if is_shell_script else ""
    directory = job.expand_expressions(settings.get("working-directory", "."))
    # A variable that other steps substitute is a constant of the workflow, not a check's setting.
    constants = set(re.findall(_VARIABLE_USE, str(job.workflow))) - set(re.findall(r"\w+", text))
    variables = {
        name: job.expand_expressions(value)
        for name, value in job.get_variables(step).items()
        if name.isidentifier() and name not in constants
    }
    return Script(
        text, job.path, f"{job.path}:{job.name}", posixpath.normpath(directory), variables
    )
