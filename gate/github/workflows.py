"""Render the workflows that `gate init` writes."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import Template
from textwrap import indent
from typing import NamedTuple

from gate import __version__
from gate.model.tree import FileTree
from gate.plugins.ci_setup import CiSetup
from gate.support.errors import GateError

GATE_WORKFLOW = ".github/workflows/gate.yml"

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
_SINGLE_JOB_TEMPLATES = {GATE_WORKFLOW: "single-job.yml"}
_SPLIT_JOB_TEMPLATES = {
    GATE_WORKFLOW: "gate.yml",
    ".github/workflows/gate-follow-up.yml": "gate-follow-up.yml",
    ".github/workflows/gate-review.yml": "gate-review.yml",
}


class ActionReference(NamedTuple):
    repository: str
    ref: str

    @classmethod
    def parse(cls, text: str) -> ActionReference:
        if match := re.fullmatch(r"(\w[\w-]*/[\w.-]+)@([\w./+-]+)", text):
            return cls(*match.groups())
        raise GateError(f"Expected an action as OWNER/REPO@REF, found `{text}`.")


PLACEHOLDER_ACTION = ActionReference("OWNER/scoregate", f"v{__version__.partition('.')[0]}")


class _Template(Template):
    delimiter = "%"  # workflow expressions use `$`


def render_workflows(
    setups: Sequence[CiSetup],
    tree: FileTree,
    action: ActionReference = PLACEHOLDER_ACTION,
    *,
    single_job: bool = False,
) -> dict[str, str]:
    """Return the text of each workflow by path, for a project whose commands need `setups`."""
    in_container = bool(setups) and all(setup.is_in_container_image(tree) for setup in setups)
    setup_steps = "" if in_container else "".join(setup.format_steps(tree) for setup in setups)
    # `policy-changed` recognizes the gate's workflow by this name.
    name_comment = "" if action.repository.lower().endswith("/scoregate") else " # Scoregate"
    runner_action = f"{action.repository}/runner@{action.ref}{name_comment}"
    container_action = f"{action.repository}@{action.ref}{name_comment}"
    home = "${{ runner.temp }}/_github_home" if in_container else "~"
    values = {
        "check_action": container_action if in_container else runner_action,
        "runner_action": runner_action,
        "cache_directory": f"{home}/.cache/scoregate",
        "setup_steps": indent(setup_steps, " " * 6),
    }
    return {
        path: _Template((_TEMPLATE_DIRECTORY / name).read_text("utf-8")).substitute(values)
        for path, name in (_SINGLE_JOB_TEMPLATES if single_job else _SPLIT_JOB_TEMPLATES).items()
    }
