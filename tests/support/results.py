"""Builds results for tests of the code that renders or publishes them."""

from gate.model.findings import Dimension


def create_finding(**overrides):
    return {
        "rule": "test-failed",
        "level": "block",
        "dimension": "requirements",
        "points": 10.0,
        "path": "tests/test_cart.py",
        "line": 4,
        "message": "`test_total` fails.",
        "evidence": "assert 250 == 350",
        "remedy": "Fix `total`.",
        "fingerprint": "3fa9c1d2e4b5",
    } | overrides


def create_result(*findings, text="Prices", **overrides):
    """`text` is the value of every field that a pull request controls."""
    failed = any(entry["level"] == "block" for entry in findings)
    dimension = {"score": 9.0, "weight": 0.15, "evidence": text, "deductions": ""}
    remarks = [{"path": text, "line": 1, "text": text}]
    review_pass = {"subject": text, "verdict": "pass", "remarks": remarks}
    waiver = {"fingerprint": "0" * 12, "by": text, "reason": text}
    return {
        "schema_version": 1,
        "status": not failed,
        "verdict": "fail" if failed else "pass",
        "total_score": 9.0,
        "evidence_summary": text,
        "low_dimensions": [],
        "dimensions": {name.value: dimension for name in Dimension},
        "auto_checks": [{"name": text, "result": "pass", "evidence": text}],
        "findings": list(findings),
        "criteria": [{"description": text, "status": "unverified", "evidence": text}],
        "release_blocker_violations": [entry for entry in findings if entry["level"] == "block"],
        "waivers": [waiver | {"finding": create_finding(path=text, message=text)}],
        "notices": [text],
        "task": {
            "goal": text,
            "type": None,
            "source": text,
            "trust": "self-declared",
            "in_scope": [text],
            "out_of_scope": [],
            "prose": {"in_scope": [], "out_of_scope": [text]},
        },
        "policy": {"source": None, "pass_at": 8.0, "fail_under": 6.0, "borderline": "allow"},
        "harness": {
            "score": 82.5,
            "compliance": 90,
            "coverage": None,
            "compile": 100,
            "review": 50,
            "opinion": {"model": text, "note": text, "passes": [review_pass]},
        },
        "run": {
            "run_id": "20270102-120000-ab12",
            "started_at": "2027-01-02T12:00:00Z",
            "prompt_hash": None,
            "base": "b" * 40,
            "base_name": text,
            "head": "a" * 40,
            "uncommitted": False,
            "policy_hash": None,
            "profile": None,
            "reproduce": text,
            "durations": {"total": 0.2},
        },
    } | overrides
