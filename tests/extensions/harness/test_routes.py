from pathlib import Path

import pytest
import yaml

from tests.support.declared import check_declarations, get_gaps

CASES = yaml.safe_load(Path(__file__).with_name("routes.yml").read_text())
MESSAGES = {
    "missing": "is missing",
    "unverified": "could not be verified",
    "stub": "is a stub",
    "undefined": "has an undefined handler",
    "unmounted": "is on a router that is never mounted",
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_finds_routes(project, case):
    expected = {name: text for key, text in MESSAGES.items() for name in case.get(key, ())}

    result = check_declarations(project, case["files"], [*case.get("served", ()), *expected])

    assert get_gaps(result) == expected


def test_evidence_lists_the_nearest_routes(project):
    app = "app.get('/api/orders', list)\napp.put('/orders', save)\napp.get('/users', list)"

    result = check_declarations(project, {"app.js": app}, ["GET /orders"])

    assert [f["evidence"] for f in result["findings"]] == [
        "The nearest routes: GET /api/orders (app.js), PUT /orders (app.js)."
    ]


def test_normalizes_declared_endpoints(project):
    project.start({"app.js": "app.get('/orders', (req, res) => res.json(all()))"})
    endpoints = ["get  orders/", "/orders", "GET /orders (paged)", "/users"]

    result = project.check("--no-run", task={"task_goal": "List", "endpoints": endpoints})

    assert get_gaps(result) == {"/users": "is missing"}


@pytest.mark.parametrize(("call_count", "coverage"), [(150, 100), (250, 0)])
def test_skips_a_file_that_exceeds_the_call_depth_limit(project, call_count, coverage):
    app = "express()\n" + ".get('/orders', (req, res) => res.json(1))\n" * call_count

    result = check_declarations(project, {"app.js": app}, ["GET /orders"])

    assert result["harness"]["coverage"] == coverage
