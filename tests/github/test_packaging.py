"""The container action and the composite action have the same interface."""

import re
import tomllib

import yaml

from tests.support.project import ROOT

CONTAINER, COMPOSITE = (
    yaml.safe_load((ROOT / name).read_text()) for name in ("action.yml", "runner/action.yml")
)


def test_both_actions_have_the_same_inputs_and_outputs():
    assert COMPOSITE["inputs"] == CONTAINER["inputs"]
    assert COMPOSITE["outputs"] == {
        name: output | {"value": f"${{{{ steps.gate.outputs.{name} }}}}"}
        for name, output in CONTAINER["outputs"].items()
    }


def test_composite_action_forwards_every_input():
    # act forwards inputs automatically, but GitHub does not.
    assert COMPOSITE["runs"]["steps"][-1]["env"] == {
        f"INPUT_{name.upper()}": f"${{{{ inputs.{name} }}}}" for name in CONTAINER["inputs"]
    }


def test_every_input_and_output_is_documented():
    page = (ROOT / "docs/workflows.md").read_text("utf-8")
    assert not [n for n in (*CONTAINER["inputs"], *CONTAINER["outputs"]) if f"`{n}`" not in page]


def test_lock_file_has_every_dependency():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    locked = re.findall(r"(?m)^([\w-]+)==", (ROOT / "runner/requirements.txt").read_text())
    assert {re.match(r"[\w-]+", entry)[0].lower() for entry in declared} <= set(locked)
