"""The workflows that `gate init` would write, without a repository."""

from gate.github.workflows import render_workflows
from gate.model.policy import Command
from gate.pipeline import REGISTRY
from tests.support.memory import MemoryTree

GATE_WORKFLOW = ".github/workflows/gate.yml"


def render_workflows_for(test_script, files=None, **options):
    setups = REGISTRY.find_ci_setups([Command("test", test_script)])
    return render_workflows(setups, MemoryTree(files or {}), **options)
