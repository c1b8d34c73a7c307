"""Bundles, mutations and exports whose outcomes the formats' reference tools confirmed."""

import json
import runpy
import shutil

import pytest

from tests.support.project import run_gate


@pytest.fixture
def verify_mutations(samples, tmp_path):
    """Return a function that applies each mutation in a file and verifies the mutated bundle."""
    directory = samples / "promotion"
    mutate = runpy.run_path(str(directory / "apply_mutation.py"))["apply"]

    def verify_each(name):
        for record in json.loads((directory / name).read_bytes()):
            copy = tmp_path / record["id"]
            shutil.copytree(
                directory / "bundles" / record["base"], copy, copy_function=shutil.copyfile
            )
            for path in (copy, *copy.rglob("*/")):
                path.chmod(0o755)
            mutate(copy, record)
            process = run_gate("evidence", "verify", copy, "--json", cwd=tmp_path)
            report = json.loads(process.stdout)
            outcome = {
                "valid": report["valid"],
                "result": report["result"],
                "exit_code": process.exit_code,
            }
            yield record, outcome, process.stderr

    return verify_each


@pytest.mark.parametrize("name", ["valid-v1", "valid-v2"])
def test_valid_bundle_passes_without_warnings(samples, name):
    process = run_gate("evidence", "verify", name, cwd=samples / "promotion/bundles")
    assert process == (0, "Promotion evidence: pass\n", "")


def test_mutations_give_expected_outcomes(verify_mutations):
    for record, outcome, _ in verify_mutations("mutations.json"):
        assert outcome == record["expected"], record["id"]


def test_detects_defects_that_reference_validator_misses(verify_mutations):
    for record, outcome, stderr in verify_mutations("upstream-holes.json"):
        defect_number = int(record["hole"].removeprefix("H"))
        expected = (
            "invalid" if defect_number in (1, 2, 3, 10) else "pass",
            4 <= defect_number <= 8,
        )
        assert (outcome["result"], "warning: " in stderr) == expected, record["id"]


@pytest.mark.parametrize("export_format", ["skill-creator", "yao"])
def test_exports_are_byte_identical(samples, export_format):
    directory = samples / "promotion/trigger"
    process = run_gate(
        "evidence", "export", "trigger-cases.json", "--format", export_format, cwd=directory
    )
    assert process == (0, (directory / f"expected-{export_format}.json").read_bytes().decode(), "")


@pytest.mark.parametrize("name", ["trigger-cases.json", "published-v1-case-set.json"])
def test_native_export_round_trips_published_cases(samples, name):
    file = samples / "promotion/trigger" / name
    expected = json.dumps(json.loads(file.read_bytes()), indent=2, ensure_ascii=False)
    assert run_gate("evidence", "export", file, cwd=samples) == (0, f"{expected}\n", "")
