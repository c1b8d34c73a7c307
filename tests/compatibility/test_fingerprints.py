"""A waiver names a fingerprint, so each fingerprint of the released gate must stay as it is."""

import json
import re
from functools import partial
from pathlib import Path

import pytest
import yaml

from gate.model.request import CheckRequest
from tests.compatibility.release_scenarios import RELEASE_SCENARIOS
from tests.support.project import run_gate
from tests.support.running import needs

DIRECTORY = Path(__file__).parent
SCENARIOS = {
    name: scenario
    for file in sorted(DIRECTORY.glob("scenarios/*.yml"))
    for name, scenario in yaml.safe_load(file.read_bytes()).items()
    if not name.startswith(".")
} | RELEASE_SCENARIOS
GOLDEN_FINDINGS = json.loads((DIRECTORY / "released/fingerprints.json").read_bytes())


def run_scenario(scenario, project):
    project.start(**scenario.get("base", {})).commit(**scenario["change"])
    project.apply(**scenario.get("uncommitted", {}))
    inputs = {key: scenario.get(key) for key in ("task", "description")}
    return project.check(*scenario.get("args", []), **inputs)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[needs(scenario["needs"])] if "needs" in scenario else [])
        for name, scenario in SCENARIOS.items()
    ],
)
def test_released_fingerprints_are_unchanged(name, project, monkeypatch):
    if "--no-run" in SCENARIOS[name].get("args", []):
        # Unlike `--no-run`, a workflow that may run no commands still reports unverified criteria.
        monkeypatch.setattr("gate.cli.check.CheckRequest", partial(CheckRequest, in_workflow=True))
    findings = run_scenario(SCENARIOS[name], project)["findings"]

    actual = {(finding["rule"], finding["fingerprint"]) for finding in findings}
    missing = [
        f"{rule} {path} {fingerprint}: {key!r}"
        for fingerprint, rule, path, key in GOLDEN_FINDINGS[name]
        if (rule, fingerprint) not in actual
    ]
    assert GOLDEN_FINDINGS[name]
    assert not missing, "\n".join(["Missing fingerprints, with their released keys:", *missing])


def test_every_scenario_has_golden_findings():
    assert SCENARIOS.keys() == GOLDEN_FINDINGS.keys()


def test_every_released_rule_still_exists(tmp_path):
    rule_ids = set(re.findall(r"(?m)^([a-z-]+) +\w", run_gate("explain", cwd=tmp_path).stdout))
    golden_rules = {rule for findings in GOLDEN_FINDINGS.values() for _, rule, _, _ in findings}
    custom_rules = {"no-print", "no-debugger"}
    assert rule_ids >= golden_rules - custom_rules
