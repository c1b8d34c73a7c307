"""Input over a documented limit is rejected with a clear error, in bounded time and memory."""

import json
from contextlib import closing

import pytest

from gate.pipeline import TASK_FORMATS
from gate.task.load import read_task_from_disk
from tests.support import plangate
from tests.support.bundles import BundleBuilder
from tests.support.capped import MIB, CappedProject, create_padding, list_blockers
from tests.support.github import GitHub
from tests.support.job import Runner
from tests.support.project import GATE_TOKEN, LEAKED_TOKEN, summarize_findings

ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
)
ENTITIES = '<!ENTITY a0 "x">' + "".join(
    f'<!ENTITY a{n} "&a{n - 1};&a{n - 1};">' for n in range(1, 60)
)


@pytest.fixture
def project(tmp_path):
    return CappedProject(tmp_path)


@pytest.fixture
def change(project):
    return project.start().commit({"a.py": "a = 1\n"})


def create_params(cases):
    """Use the keys of `cases` as test ids, because the values are too long."""
    return [pytest.param(*values, id=name) for name, values in cases.items()]


def get_error_line(process):
    assert (process.exit_code, process.stdout, process.stderr.count("\n")) == (2, "", 1)
    return process.stderr


@pytest.mark.parametrize("option", ["--policy", "--task", "--description", "--prompt"])
def test_rejects_oversized_document(change, option):
    change.extend_file("../input.yml", 4096 * MIB)

    process = change.run_check(option, change.temp_directory / "input.yml")

    assert "input.yml is larger than the limit of 2 MiB" in get_error_line(process)


DOCUMENTS = {
    "list": ("t.yml", f"task_goal: Sell\nacceptance_criteria: [{'a,' * 1001}]", "1,000 entries"),
    "aliases": ("t.yml", ALIASES, "limit of 200,000 values"),
    "alias-loop": ("t.yml", "a: &a [*a]", "limit of 200,000 values"),
    "aliased-text": ("t.yml", f"a: &a {'x' * 50_000}\nb: [{'*a,' * 1000}]", "limit of 4 MiB"),
    "values": ("t.yml", f"- [{'a,' * 1000}]\n" * 1000, "limit of 200,000 values"),
    "long-yaml": ("t.yml", "subtasks:\n" + "- a\n" * 400_000, "line 2 is longer than the limit"),
    "long-json": ("t.json", json.dumps({"subtasks": ["a"] * 400_000}), "`subtasks` is longer"),
    "long-toml": ("t.toml", f"files = {['a'] * 400_000}", "`files` is longer than the limit"),
    "long-markdown": ("t.md", "## Scope\n" + "- a/\n" * 400_000, "limit of 1,000 entries"),
    "long-appendix": ("t.md", "## Appendix\n" + "- a\n" * 400_000, "limit of 1,000 entries"),
    "long-table": ("t.md", "## Scope\n|a|\n|-|\n" + "|a|\n" * 400_000, "limit of 1,000 entries"),
    "long-paragraphs": ("t.md", "## Scope\n" + "a\n\n" * 400_000, "limit of 1,000 entries"),
    "long-html": ("t.md", "## Scope\n<ul>" + "<li>a" * 400_000, "limit of 1,000 entries"),
    "deep-yaml": ("t.yml", "- " * 100_000, "nested too deeply"),
    "deep-json": ("t.json", "[" * 100_000, "nested too deeply"),
    "deep-toml": ("t.toml", "a = " + "[" * 100_000, "nested too deeply"),
    "prose-list": ("t.md", "## Scope\n" + "- a/\n" * 1001, "limit of 1,000 entries"),
    "braces": ("t.md", "## Out of scope\n" + "- `{1..999}/`\n" * 900, "more than 5,000 patterns"),
    "braces-in-a-block": (
        "t.md",
        "```gate\nsubtasks:\n" + "- files: ['{1..999}']\n" * 6 + "```",
        "more than 5,000 patterns",
    ),
    "deep-braces": ("t.md", f"## Scope\n- `{'{a,' * 3000}{'}' * 3000}`", "nested too deeply"),
}


@pytest.mark.parametrize(("name", "text", "message"), create_params(DOCUMENTS))
def test_rejects_task_over_limit(change, name, text, message):
    (change.temp_directory / name).write_text(text)

    assert message in get_error_line(change.run_check("--task", change.temp_directory / name))


CRITERIA = "## Acceptance criteria\n" + "".join(f"- Sells item {n}\n" for n in range(1000))
LARGE_TASKS = {
    "many-lists": ("t.md", CRITERIA + ("## Appendix\n" + "- note\n" * 1000) * 20),
    "list-in-a-code-block": ("t.md", CRITERIA + "## Log\n```\n" + "- a\n" * 100_000 + "```"),
    "paragraphs-before-a-list": ("t.md", "## Summary\n" + "Line\n" * 30_000 + "- a\n" + CRITERIA),
    "yaml": ("t.yml", f"goal: Sell\nacceptance_criteria: {[f'Sells {n}' for n in range(1000)]}"),
}


@pytest.mark.parametrize(("name", "text"), create_params(LARGE_TASKS))
def test_accepts_large_task_within_limits(tmp_path, name, text):
    (tmp_path / name).write_text(text)

    assert len(read_task_from_disk(TASK_FORMATS, tmp_path / name).criteria) == 1000


def test_rejects_long_list_in_spec_directory(change):
    change.write({"specs/001-a/spec.md": "# A\n", "specs/001-a/tasks.md": "- a\n" * 400_000})

    process = change.run_check("--task", "specs/001-a")

    assert "tasks.md is longer than the limit of 1,000 entries" in get_error_line(process)


POLICIES = {
    "yaml": ("p.yml", f"boundary:\n  out_of_scope: {['a'] * 400_000}"),
    "json": ("p.json", json.dumps({"boundary": {"out_of_scope": ["a"] * 400_000}})),
    "toml": ("pyproject.toml", f"[tool.gate.boundary]\nout_of_scope = {['a'] * 400_000}"),
}


@pytest.mark.parametrize(("name", "text"), create_params(POLICIES))
def test_rejects_policy_with_too_many_values(change, name, text):
    (change.temp_directory / name).write_text(text)

    assert "limit of 200,000 values" in get_error_line(
        change.run_check("--policy", change.temp_directory / name)
    )


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"boundary": {"out_of_scope": ["{a,b}" * 40]}}, "more than 1,000 forms"),
        ({"toolchain": {"test": {"report": "{1..9999999999}.xml"}}}, "more than 1,000 reports"),
    ],
    ids=["boundary", "report"],
)
def test_limits_brace_expansion_in_policy(change, policy, message):
    process = change.run_check(policy=policy)

    assert (process.exit_code, message in process.stderr) == (2, True)


def test_checks_boundaries_and_secrets_in_file_too_large_to_diff(project):
    project.start().commit({"locked/a.log": create_padding(32 * MIB) + LEAKED_TOKEN})

    result = project.check("--no-run", policy={"boundary": {"out_of_scope": ["locked/"]}})

    assert list_blockers(result) == ["out-of-scope locked/a.log", "secret-added locked/a.log"]
    assert result["findings"][0]["evidence"] == "locked/a.log (added)"


@pytest.mark.slow
def test_scans_oversized_source_by_line(project):
    tests = "def test_a():\n    assert a() == 1\n"
    project.start({"test_a.py": tests}).commit(
        {
            "after.py": f"{create_padding(MIB)}eval(a)\n",
            "many_calls.py": create_padding(MIB) + "".join(f"evaluate({n})\n" for n in range(501)),
            "inline.py": f"b = 1;{' ' * MIB}eval(b)\n",
            "minified.js": "f(1);" * 50_000 + "eval(c);" + "f(1);" * 50_000,
            "test_a.py": tests.replace("==", ">") + create_padding(MIB),
        }
    )

    result = project.check("--no-run")

    locations = ("after.py:2", "inline.py:1", "many_calls.py", "minified.js:1")
    assert summarize_findings(result, "risky-code") == [
        f"risky-code {location}" for location in locations
    ]
    assert summarize_findings(result, "test-weakened") == ["test-weakened test_a.py"]
    [syntax] = [check["evidence"] for check in result["auto_checks"] if check["name"] == "syntax"]
    assert "`after.py` (larger than 1 MiB)" in syntax
    assert "minified.js" not in syntax


def test_truncated_output_blocks(change):
    result = change.check(policy={"toolchain": {"lint": f"head -c {65 * MIB} /dev/zero"}})

    [blocker] = result["release_blocker_violations"]
    assert blocker["message"].endswith("it printed more than can be read.")


REPORTS = {
    "size": ("report", None, "is larger than the limit of 256 MiB"),
    "entities": ("report", f"<!DOCTYPE a [{ENTITIES}]><testsuite>&a59;", "declares XML entities"),
    "outside-entity": (
        "coverage",
        '<!DOCTYPE a [<!ENTITY b SYSTEM "../private.txt">]><coverage>&b;</coverage>',
        "declares XML entities",
    ),
    "deep-xml": ("report", "<testsuite>" * 101, "is nested more than 100 levels deep"),
    **{
        f"deep-{name}": (key, prefix + "<a>" * 1_000_000, "is nested more than 100 levels deep")
        for name, (key, prefix) in {
            "cobertura": ("coverage", "<coverage>"),
            "cobertura-methods": ("coverage", '<coverage><class filename="a.py"><methods>'),
            "cobertura-other-file": ("coverage", '<coverage><class filename="other.py">'),
            "cobertura-source": ("coverage", "<coverage><source>"),
            "jacoco": ("coverage", "<report>"),
            "trx": ("report", "<TestRun>"),
            "checkstyle": ("report", "<checkstyle>"),
        }.items()
    },
    "deep-json": ("report", '{"runs": ' + "[" * 100_000, "is nested too deeply"),
    "go-lines": ("coverage", "mode: set\na.py:1.1,999999999.1 1 1", "more than 20,000,000 lines"),
}


@pytest.mark.parametrize(("key", "text", "message"), create_params(REPORTS))
def test_report_over_limit_is_inconclusive(change, key, text, message):
    change.write({"out": text}) if text else change.extend_file("out", 256 * MIB + 1)
    change.run_shell("echo out > .gitignore")

    result = change.check(policy={"toolchain": {"test": {key: "out"}}})

    [blocker] = result["release_blocker_violations"]
    assert (blocker["rule"], message in blocker["message"]) == ("inconclusive", True)


@pytest.mark.slow
def test_settings_over_limit_need_review(project):
    pom = f"<!DOCTYPE a [{ENTITIES}]><project><name>&a59;</name></project>"
    project.start({"pom.xml": "<project/>", "tox.ini": "[tox]\n"})
    project.commit({"pom.xml": pom, "tox.ini": "[tox]\n" + "x\n" * 1_000_000})

    findings = project.check("--no-run")["findings"]

    reasons = {f["path"]: f["evidence"] for f in findings if f["level"] == "review"}
    assert "amplification" in reasons["pom.xml"]
    assert "limit of 10,000 lines" in reasons["tox.ini"]


BUNDLES = {
    "hashed": ({}, {"rubric.md": 8192 * MIB + 1}, "larger than the limit of 8 GiB"),
    "json": ({}, {"manifest.json": 8 * MIB + 1}, "larger than the limit of 8 MiB"),
    "items": ({"cases": [{}] * 10_001}, {}, "more than the limit of 10,000"),
    "levels": ({"inputs.4.path": "a/" * 64 + "a"}, {}, "limit of 64 levels"),
    "nesting": ({"manifest.json": "[" * 200_000}, {}, "manifest.json: is nested too deeply"),
}


@pytest.mark.parametrize(("edits", "sizes", "message"), create_params(BUNDLES))
def test_bundle_over_limit_is_invalid(project, edits, sizes, message):
    BundleBuilder().edit(edits).write(project.root)
    for name, size in sizes.items():
        project.extend_file(name, size)

    process = project.run_gate("evidence", "verify", ".", "--json")

    [error] = json.loads(process.stdout)["errors"]
    assert (process.exit_code, message in error) == (1, True)


PLANS = {
    "file": (f"{plangate.TASK_PATH}/handoff.md", 2 * MIB + 1, "limit of 2 MiB"),
    "log": ("docs/working/_audit/hook-events.log", 32 * MIB + 1, "limit of 32 MiB"),
}


@pytest.mark.parametrize(("name", "size", "message"), create_params(PLANS))
def test_rejects_oversized_plangate_file(project, name, size, message):
    project.write(plangate.create_finished_task())
    project.extend_file(name, size)

    assert message in get_error_line(project.run_gate("eval", "TASK-0001"))


def test_rejects_plan_with_too_many_paths(project):
    plan = plangate.PLAN + "".join(f"- `src/{n}.py`\n" for n in range(1000))
    project.start(plangate.create_finished_task(plan=plan))

    assert "limit of 1,000 paths" in get_error_line(
        project.run_gate("eval", "TASK-0001", "--base", "main")
    )


@pytest.fixture
def job(change):
    with closing(GitHub(GATE_TOKEN)) as github:
        yield Runner(change, github)


def run_action(job, monkeypatch, **inputs):
    for name, value in job.create_environment(**inputs).items():
        monkeypatch.setenv(name, value)
    return job.project.run_gate("action", cwd=job.workspace)


def test_rejects_too_many_closed_issues(job, monkeypatch):
    job.open_pull()["body"] = "\n".join(f"Fixes #{n}" for n in range(2, 53))

    assert run_action(job, monkeypatch).exit_code == 2
    assert "closes more than 50 issues" in job.get_comment()


def test_rejects_oversized_result_artifact(job, monkeypatch):
    job.open_pull()
    job.project.extend_file(job.workspace / "scoregate-result/result.json", 4096 * MIB)

    assert run_action(job, monkeypatch, mode="publish").exit_code == 2
    assert "larger than the limit of 64 MiB" in job.get_comment()


@pytest.mark.parametrize(
    ("file_count", "status"),
    [(3, "renamed"), pytest.param(10_001, "deleted", marks=pytest.mark.slow)],
)
def test_checks_old_path_beyond_rename_limit(project, file_count, status):
    def create_files(path, last_line):
        return {path.format(n): f"file {n}\n" * 9 + last_line for n in range(file_count)}

    old = create_files("locked/a{}.txt", "")
    project.start(old).commit(dict.fromkeys(old) | create_files("open/b{}.txt", "more\n"))

    result = project.check("--no-run", policy={"boundary": {"out_of_scope": ["locked/"]}})

    statuses = [
        blocker["evidence"].split("(")[1][:7] for blocker in result["release_blocker_violations"]
    ]
    assert statuses == [status] * file_count
