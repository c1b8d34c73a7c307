"""Reads the jobs of GitHub workflows. The text of each `Bypass` is part of waiver fingerprints."""

import re
from collections.abc import Iterator, Mapping
from copy import replace
from typing import Any

from msgspec import Struct

from gate.model.facts.settings import Bypass
from gate.model.scripts import UNKNOWN_VALUE
from gate.plugins.project import Project
from gate.support.config_files import REFERENCE_TAG, as_list, as_strings, get_table

EXPRESSION = r"\$\{\{([^{}]*+)\}\}"

# `gh aw` compiles an agent's prompt to `NAME.lock.yml`, which is large and declares no checks.
_WORKFLOW_PATH = r"\.github/workflows/([^/]*)(?<!\.lock)\.ya?ml"
_PULL_REQUEST_EVENTS = {
    "pull_request",
    "pull_request_target",
    "merge_group",
    "workflow_call",
    "push",
}
_ALWAYS_FALSE = r"(?i)^(?:false|0)$|^false ?&&|&& ?false$"
_PREFERRED_MATRIX_VALUE = r"(?i)ubuntu|linux|stable|sqlite"
_TASK_MATRIX_KEY = r"\bmatrix\.(task|script|command|cmd|check|session|suite)\b"
_SPECIAL_PURPOSE_NAME = (
    r"(?i)(?<![a-z])(?:deploy|publish|release|e2e|end.to.end|bench|fuzz|docs?(?![a-z])|nightly"
    r"|downstream|miri|wasm|cross(?![a-z])|playwright|cypress|smoke|autofix|codeql|codspeed|msrv)"
)


class WorkflowJob(Struct, frozen=True):
    path: str
    name: str
    workflow: dict[str, Any]
    definition: dict[str, Any]
    matrix_values: Mapping[str, Any] = {}
    """The values that replace the preferred ones of the matrix."""

    @property
    def steps(self) -> list[dict[str, Any]]:
        return list(map(get_table, as_list(self.definition.get("steps"))))

    def get_variables(self, step: Mapping[str, Any]) -> dict[str, Any]:
        tables = (get_table(scope, "env") for scope in (self.workflow, self.definition, step))
        return {name: value for table in tables for name, value in table.items()}

    def list_matrix_values(self, key: str) -> list[Any]:
        matrix = get_table(self.definition, "strategy", "matrix")
        included = (get_table(entry).get(key) for entry in as_list(matrix.get("include")))
        return [value for value in (*as_list(matrix.get(key)), *included) if value is not None]

    def list_task_variants(self) -> list[WorkflowJob]:
        """Return one job for each task, if the matrix varies the task and not only the platform."""
        keys = re.findall(_TASK_MATRIX_KEY, str(self.steps))
        values = self.list_matrix_values(keys[0]) if keys else []
        return [replace(self, matrix_values={keys[0]: value}) for value in values] or [self]

    def expand_expressions(self, value: Any) -> str:
        """Substitute `env` and one combination of the matrix. Other expressions are unknown."""
        return re.sub(EXPRESSION, lambda match: self._evaluate(match[1]), _format_scalar(value))

    def _evaluate(self, expression: str) -> str:
        context, _, name = expression.strip().partition(".")
        value = None
        if context == "env":
            value = self.get_variables({}).get(name)
        elif context == "matrix":
            key, _, field = name.partition(".")
            values = self.list_matrix_values(key)
            preferred = [v for v in values if re.search(_PREFERRED_MATRIX_VALUE, str(v))]
            value = self.matrix_values.get(key, next(iter(preferred or values), None))
            value = get_table(value).get(field) if field else value
        if value is None or isinstance(value, dict | list) or "${{" in str(value):
            return UNKNOWN_VALUE
        return _format_scalar(value)


def list_check_jobs(project: Project) -> list[WorkflowJob]:
    """List the jobs that check ordinary changes. Those of pull requests come first."""
    root = replace(project, directory=".")
    jobs: list[WorkflowJob] = []
    for path in root.tree.list_files(".github/workflows") if root.has_any(".github") else ():
        name = re.fullmatch(_WORKFLOW_PATH, path)
        if name and not re.search(_SPECIAL_PURPOSE_NAME, name[1]):
            jobs += _parse_check_jobs(path, root.read_document(path))
    return sorted(jobs, key=lambda job: not runs_on_pull_requests(job.workflow.get("on")))


def _parse_check_jobs(path: str, workflow: dict[str, Any]) -> tuple[WorkflowJob, ...]:
    triggers = workflow.get("on")
    if not (runs_on_pull_requests(triggers) or "branches" in get_table(triggers, "push")):
        return ()
    jobs = (
        WorkflowJob(path, name, workflow, get_table(job))
        for name, job in get_table(workflow, "jobs").items()
        if not re.search(_SPECIAL_PURPOSE_NAME, name) and not find_bypasses(get_table(job))
    )
    return tuple(job for job in jobs if not any(map(_checks_out_other_repository, job.steps)))


def _checks_out_other_repository(step: Mapping[str, Any]) -> bool:
    """Return whether the later steps run in another project, as in a test of its dependents."""
    inputs = get_table(step, "with")
    return (
        get_action_name(step) == "actions/checkout"
        and "github." not in str(inputs.get("repository", "github.repository"))
        and inputs.get("path", ".") == "."
    )


def list_action_inputs(project: Project, action: str, name: str) -> Iterator[str]:
    """Yield each value that a check job passes to `action` as the input `name`."""
    for job in list_check_jobs(project):
        for step in job.steps:
            value = get_table(step, "with").get(name)
            if get_action_name(step) == action and value is not None:
                key = re.fullmatch(r"\$\{\{ *matrix\.([\w-]+) *\}\}", str(value))
                values = job.list_matrix_values(key[1]) if key else [value]
                yield from (word for v in values for word in job.expand_expressions(v).split())


def get_action_name(step: Mapping[str, Any]) -> str:
    return str(step.get("uses", "")).partition("@")[0]


def runs_on_pull_requests(triggers: Any) -> bool:
    events = {*as_strings(triggers), *get_table(triggers)}
    if {"branches", "tags"} & set(get_table(triggers, "push")):
        events.discard("push")
    return bool(events & _PULL_REQUEST_EVENTS)


def find_bypasses(job_or_step: dict[str, Any]) -> frozenset[Bypass]:
    """Return the settings that keep a failure from failing the pipeline, on any CI service."""

    def get_expression(key: str) -> str:
        return str(job_or_step.get(key)).strip().removeprefix("${{").removesuffix("}}").strip()

    texts = set()
    for key in ("continue-on-error", "continueOnError", "allow_failure"):
        if get_expression(key).lower() == "true":
            texts.add(f"{key}: true")
    for key in ("allow_failure", "when"):
        # An unexpanded reference points into an included file, so it can have any value.
        if get_expression(key).startswith(REFERENCE_TAG):
            texts.add(f"{key}: {get_expression(key)}")
    if re.search(_ALWAYS_FALSE, get_expression("if")):
        texts.add("if: false")
    if get_expression("when") in ("never", "manual"):
        texts.add(f"when: {get_expression('when')}")
    if job_or_step.get("retry"):
        texts.add("retry")
    return frozenset(map(Bypass, texts))


def _format_scalar(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
