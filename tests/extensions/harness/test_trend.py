import json
import re

import pytest

from gate.scoring.deltas import HARNESS_PARTS, calculate_deltas
from tests.support.project import run_gate

AI_SPEC_HEADER = {"runId": "old", "startedAt": "2026-01-01T09:00:00.123+09:00", "model": "m"}
AI_SPEC_ENTRY = {"event": "self_eval:done", "data": {"dslCoverageScore": 7, "reviewScore": 85}}


def create_result(day, score, prompt="aa11", profile="m", rules=()):
    return {
        "verdict": "pass",
        "total_score": 9.0,
        "dimensions": {"style": {"score": 8.0}, "focus": {"score": None}},
        "findings": [{"rule": rule, "level": "warn"} for rule in rules],
        "harness": {"score": score, **dict.fromkeys(HARNESS_PARTS)},
        "run": {
            "run_id": f"run-{day}",
            "started_at": f"2026-02-{day:02}T00:00:00Z",
            "prompt_hash": prompt,
            "profile": profile,
        },
    }


@pytest.fixture
def directory(tmp_path):
    results = [
        create_result(3, 90, rules=["todo-added", "todo-added"]),
        create_result(1, 0, rules=["todo-added", "spec-gap"]),
        create_result(2, 60),
        create_result(4, None),
        create_result(5, 70, profile="other"),
        create_result(6, 80, prompt="bb22"),
        create_result(6, 80, prompt="bb22"),
        {"name": "not a result"},
    ]
    for number, result in enumerate(results):
        (tmp_path / str(number)).mkdir()
        (tmp_path / str(number) / "result.json").write_text(json.dumps(result))
    return tmp_path


def run_trend(directory, *arguments):
    return json.loads(run_gate("trend", ".", "--json", *arguments, cwd=directory).stdout)


def test_lists_runs_and_groups(directory):
    report = run_trend(directory)

    assert [run["run_id"] for run in report["runs"]] == [f"run-{day}" for day in range(6, 0, -1)]
    keys = ("prompt_hash", "profile", "runs", "scored", "mean", "best", "worst", "spread")
    assert [tuple(group[key] for key in keys) for group in report["groups"]] == [
        ("bb22", "m", 1, 1, 80, 80, 80, 0),
        ("aa11", "other", 1, 1, 70, 70, 70, 0),
        ("aa11", "m", 4, 3, 50, 90, 0, 37.4),
    ]
    assert report["findings"] == {"todo-added": 2, "spec-gap": 1}


def test_counts_a_score_as_partial_if_another_run_has_more_parts(directory):
    reviewed = create_result(7, 50, profile="other")
    reviewed["harness"]["review"] = 0
    (directory / "reviewed.json").write_text(json.dumps(reviewed))

    partial = {
        (g["prompt_hash"], g["profile"]): g["partial"] for g in run_trend(directory)["groups"]
    }

    assert partial == {("aa11", "other"): 1, ("aa11", "m"): 3, ("bb22", "m"): 0}


def test_applies_last_after_the_prompt_filter(directory):
    runs = run_trend(directory, "--prompt", "AA", "--last", "2")["runs"]

    assert [run["run_id"] for run in runs] == ["run-5", "run-4"]


def test_prints_tables(directory):
    lines = [
        " ".join(line.split()) for line in run_gate("trend", ".", cwd=directory).stdout.split("\n")
    ]

    assert "2026-02-04 00:00 run-4 aa11 m pass 9.0 - - - - -" in lines
    assert "2026-02-04 00:00 aa11 m 4 3 0 50.0 90.0 0.0 37.4 9.0" in lines


@pytest.mark.parametrize("extensions", [["json"], ["jsonl"], ["json", "jsonl"]])
def test_scales_ai_spec_scores_and_groups_them_separately(directory, extensions):
    log = {**AI_SPEC_HEADER, "promptHash": "aa11", "harnessScore": 8.3, "entries": [AI_SPEC_ENTRY]}
    events = [
        {"type": "header", **AI_SPEC_HEADER},
        {"type": "meta", "key": "promptHash", "value": "aa11"},
        {"type": "meta", "key": "harnessScore", "value": 8.3},
        {"type": "entry", **AI_SPEC_ENTRY},
    ]
    texts = {"json": json.dumps(log), "jsonl": "\n".join(map(json.dumps, events)) + '\n{"ty'}
    (directory / ".ai-spec-logs").mkdir()
    for extension in extensions:
        (directory / ".ai-spec-logs" / f"old.{extension}").write_text(texts[extension])

    report = run_trend(directory)

    assert report["runs"][-1]["started_at"] == "2026-01-01T00:00:00Z"
    assert report["runs"][-1]["scores"] == {"harness": 83, "coverage": 70}
    assert [(g["tool"], g["runs"]) for g in report["groups"][2:]] == [
        ("scoregate", 4),
        ("ai-spec", 1),
    ]


@pytest.mark.parametrize(
    "text", ['{"total_score": 1', '{"total_score": 1, "run": []}', "[" * 10**5], ids=range(3)
)
def test_reports_the_path_of_a_malformed_file(directory, text):
    (directory / "bad.json").write_text(text)

    in_directory, as_argument = (
        run_gate("trend", ".", cwd=directory),
        run_gate("trend", "bad.json", cwd=directory),
    )

    assert (in_directory.exit_code, as_argument.exit_code) == (0, 2)
    assert "bad.json" in in_directory.stderr
    assert "bad.json" in as_argument.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["7"], "no results in 7"), (["gone"], "Cannot read"), ([".", "--prompt", "c"], "No run")],
)
def test_fails_without_matching_runs(directory, arguments, message):
    process = run_gate("trend", *arguments, cwd=directory)

    assert process.exit_code == 2
    assert message in process.stderr


def test_html_page_is_self_contained_and_escapes_text(directory):
    markup = '"><script src="x">'
    (directory / "odd.json").write_text(json.dumps(create_result(7, 50, markup, markup, [markup])))

    run_gate("trend", ".", "--html", "out/trend.html", cwd=directory)

    page = (directory / "out/trend.html").read_text("utf-8")
    assert not re.search(r'<script|src="|href=|url\(', page)
    assert page.count("<svg") == 12
    overview = page.split("<svg")[1].split("</svg>")[0]
    assert sorted(map(float, re.findall(r"<title>([\d.]+)", overview))) == [0, 50, 60, 70, 80, 90]


def test_reads_the_output_of_gate_check(project):
    result = (
        project.start()
        .commit({"a.py": "a = 1\n"})
        .check("--no-run", "--profile", "agent", "--out", project.temp_directory / "out")
    )

    (run,) = run_trend(project.temp_directory / "out")["runs"]

    assert (run["profile"], run["scores"]["total"]) == ("agent", result["total_score"])


def test_omits_the_harness_delta_when_a_part_is_missing():
    before = {"harness": 50, "compliance": 90, "review": 0}

    assert calculate_deltas(before, {"harness": 90, "compliance": 90}) == {"compliance": 0}
