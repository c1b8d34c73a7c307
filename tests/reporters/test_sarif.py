import json

from gate.reporters.sarif import MAX_RESULTS, render_sarif
from tests.support.results import create_finding, create_result


def render_run(*findings):
    return json.loads(render_sarif(create_result(*findings)))["runs"][0]


def test_finding_keeps_its_rule_level_location_and_fingerprint():
    run = render_run(create_finding(rule="out-of-scope", path="my app/é#1.py"))
    (entry,) = run["results"]
    location = entry["locations"][0]["physicalLocation"]
    assert (entry["ruleId"], entry["level"]) == ("out-of-scope", "error")
    assert location["artifactLocation"]["uri"] == "my%20app/%C3%A9%231.py"
    assert location["region"] == {"startLine": 4, "startColumn": 1, "endLine": 4, "endColumn": 1}
    assert entry["partialFingerprints"] == {
        "scoregate/v1": "3fa9c1d2e4b5",
        "primaryLocationLineHash": "3fa9c1d2e4b5:1",
    }
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["out-of-scope"]


def test_custom_finding_without_a_location_is_kept():
    run = render_run(create_finding(rule="no-print", path=None, line=None, message="No printing."))
    assert run["tool"]["driver"]["rules"][0]["shortDescription"] == {"text": "No printing."}
    assert run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "."


def test_message_creates_no_link_or_placeholder():
    (entry,) = render_run(create_finding(evidence="[click](https://example.com) {0}"))["results"]
    assert r"\[click\](https://example.com) {{0}}" in entry["message"]["text"]


def test_run_stays_within_the_github_limit():
    assert len(render_run(*[create_finding()] * (MAX_RESULTS + 1))["results"]) == MAX_RESULTS
