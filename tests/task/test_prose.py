import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.task import prose
from gate.task.labels import may_contain_task


def parse_task(text, **options):
    assert may_contain_task(text)
    return prose.parse_prose_task(text, "t", **options)


def parse_criteria(text):
    return [criterion.description for criterion in parse_task(text).criteria]


@pytest.mark.parametrize(
    "text",
    [
        "## Goal\nCount\n## In scope\n- a/\n## Out of scope\n- b/\n## Acceptance\n- C\n- D",
        "Goal: Count\nIn scope: a/\nOut-of-scope: b/\nDone when:\n1. C\n2. D\n\nCloses #1",
        "**Goal**: Count\n**In Scope:**\n* a/\n**Non-goals**\n* b/\n**AC:**\n* [x] C\n* [ ] D",
        "- **Goal:** Count\n- **Scope:** a/\n- Do not touch:\n  - b/\n"
        "- **DoD**\n  - C\n  - D\n- Owner",
        "# 🎯 1. Goal\nCount\n# Scope\n## In\na/\n## Out\nb/\n"
        "# Acceptance (required)\nC\nD\n# Notes\nE",
        "### Goal\n\nCount\n\n### Scope\n\na/\n\n### Non-goals\n\nb/\n\n### Acceptance\n\n"
        "- C\n- D\n\n### Definition of done\n\n_No response_",
        "## 一、目标\nCount\n## 范围\n- a/\n## 非目标\n- b/\n## 验收标准：\n1、C\n2、D",
        "## （一）目标\nCount\n## 二、修改范围\n- a/\n"
        "## 三、非目标\n- b/\n## 四、验收标准\n（1）C\n（2）D",
        "■ 目的\nCount\n■ スコープ\na/\n■ 対象外\nb/\n■ 受け入れ基準\n① C\n② D",
        "<h2>Goal</h2><p>Count</p><h2>Scope</h2><ul><li>a/</li></ul><h2>Non-goals</h2>"
        "<ul><li>b/</li></ul><h2>Acceptance</h2><ul><li>C</li><li>D</li></ul>",
        "【目的】Count\n【やること】\n・a/\n【やらないこと】\n・b/\n【受け入れ条件】\n・C\n・D",
        "Goal\n====\nCount\n\nScope\n-----\n- a/\n\nOut of scope\n\n- b/\n\n"
        "<details><summary>完了条件 / Acceptance</summary>\n\n- [ ]\u3000C\n- [ ] D\n</details>",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_parses_common_label_styles(text, line_end):
    task = parse_task(f"<!--\n## Scope\n- x/\n-->\n{text}".replace("\n", line_end))
    assert (task.goal, task.in_scope, task.out_of_scope) == ("Count", ("a/",), ("b/",))
    assert [(c.id, c.description) for c in task.criteria] == [("AC-1", "C"), ("AC-2", "D")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("All of these:\n- A\n  - in detail\n- B", ["A in detail", "B"]),
        ("- Web:\n  - [ ] A\n  - [ ] B", ["A", "B"]),
        ("### Web\n- A\n\n**API**\n- B\n## Other\n- C", ["A", "B"]),
        ("- A\n- Note: B\n- Goal: C", ["A", "Note: B", "Goal: C"]),
        ("- Scope: tokens expire\n- B", ["Scope: tokens expire", "B"]),
        ("- [ ] A that is\n  wrapped", ["A that is wrapped"]),
        ("| Id | What |\n|--|--|\n| AC-4 | A |", ["AC-4 | A"]),
        ("Given a\nWhen b\nThen c\nGiven d\nThen e", ["Given a When b Then c", "Given d Then e"]),
        ("- When a, b\n- When c, d", ["When a, b", "When c, d"]),
        (
            "```gherkin\nFeature: F\nScenario: S\n  Given a\n  Then b\n```",
            ["Scenario: S Given a Then b"],
        ),
        ("- [ ] Criterion 1\n- [ ] [Describe]\n- [ ] ...\n- N/A\n- [ ]", []),
        ("```markdown\n- [ ] A\n- [ ] B\n```", ["A", "B"]),
        ("- ~~Dropped~~\n- A", ["A"]),
    ],
)
def test_splits_field_into_criteria(body, expected):
    assert parse_criteria(f"## Acceptance criteria\n{body}") == expected


def test_keeps_explicit_ids():
    text = (
        "## AC\n- **FR-001**: a\n- AC 2. b\n- [AC3] c\n- no_regression: d\n- AC-5 e\n- HTTP 404 f"
    )
    ids = ["FR-001", "AC-2", "AC3", "no_regression", "AC-5", None]
    assert [criterion.id for criterion in parse_task(text).criteria] == ids


def test_uses_test_plan_only_without_criteria():
    plan = "## Test plan\n- ran it\n- [x] A\n"
    assert parse_criteria(plan) == ["A"]
    assert parse_criteria(plan + "## Acceptance\n- B") == ["B"]


def test_test_plan_in_description_is_not_a_task():
    text = "## Summary\nCount\n## Test plan\n- [x] Ran it\n- [ ] Try it on staging"
    assert not prose.has_requirements(parse_task(text, origin="description"))


@pytest.mark.parametrize(
    "quoted_text",
    [
        "> ## Non-goals\n> - `a/`",
        "<details>\n<summary>Release notes</summary>\n<h2>Non-goals</h2>\n<li>a/</li></details>",
        "### Release Notes\n\n<details>\n<summary>y</summary>\n\n#### Non-goals\n- a/\n</details>",
    ],
)
def test_ignores_quoted_text_in_description(quoted_text):
    task = parse_task(f"Bumps y.\n\n{quoted_text}\n\n## Out of scope\n- b/", origin="description")
    assert (task.goal, task.out_of_scope) == ("Bumps y.", ("b/",))


def test_criterion_is_not_used_as_goal():
    assert parse_task("## Acceptance criteria\nIt counts").goal == "(no goal is stated)"


def test_ignores_fields_that_match_the_template():
    template = "---\nname: Task\n---\n## Scope\nList the paths.\n## Acceptance\n- Say what holds\n"
    task = parse_task("## Scope\nList the paths.\n## Acceptance\n- A\n", templates=[template])
    assert (task.in_scope, len(task.criteria)) == ((), 1)


def test_gate_block_defaults_to_the_title_as_goal():
    task = parse_task("```gate\ntask_type: refactor\n```", title="Tidy")
    assert (task.goal, task.type) == ("Tidy", "refactor")


def test_ignores_labels_in_code_and_sentences():
    text = "The scope: small.\nOut of scope items stay.\n```\n## Scope\n- a/\n```\n- [ ] A"
    assert not prose.has_requirements(prose.parse_prose_task(text, "t"))


@pytest.mark.parametrize("text", ["Out of scope: a/\n", "## Non-goals\n- a/\n\n**Changes**"])
def test_unrelated_following_list_is_not_out_of_scope(text):
    assert parse_task(f"{text}\n- b/").out_of_scope == ("a/",)


@given(
    st.lists(st.sampled_from([*"\n\n*#-:`|<>[] ・", "Scope", "AC", "<!--", "Then", "  ", "[x]"]))
)
def test_prefilter_has_no_false_negatives(fragments):
    text = "".join(fragments)
    assert may_contain_task(text) or not prose.has_requirements(prose.parse_prose_task(text, "t"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Requirements:\n1. A\n2. B\n\nThanks!", ["A", "B"]),
        ("## Functional requirements\n- A\n- Note: B\n## Notes\n- C", ["A", "Note: B"]),
        ("## Requirements\n- Python 3.10+\n- Node >= 20\n- Returns 404", ["Returns 404"]),
        ("## Requirements\n1. A\n## Acceptance\n- B", ["B"]),
        ("## Acceptance\n- A\n### Requirements\n- B", ["A", "B"]),
        ("## AC\n**AC1 — It counts**\n\n**AC2 — It sums**", ["AC1 — It counts", "AC2 — It sums"]),
        ("Done when:\n\n**It counts.**\n**It sums.**", ["It counts.", "It sums."]),
        ("## AC\n### A cart has a size\n### Web", ["A cart has a size"]),
        ("## AC\n**A cart has a size.**\n- A\n- B", ["A", "B"]),
        ("### Expected behavior\nIt is 0.\nNo error.\n### Actual\n-5", ["It is 0. No error."]),
        ("**Expected result:** 0\n**Actual result:** -5\nOS: Linux", ["0"]),
        ("### What did you expect to happen?\n- A\n- B", ["A", "B"]),
        ("### Expected behavior\n\n_No response_", []),
        ("## Requirements\n1. A is\nexpected\n2. B", ["A is expected", "B"]),
        ("## Tasks\n- [ ] A\n- [x] B", ["A", "B"]),
    ],
)
def test_reads_informal_criteria_of_an_issue(text, expected):
    assert parse_criteria(text) == expected


@pytest.mark.parametrize("origin", ["description", "file"])
def test_checklist_that_the_author_can_edit_gives_subtasks(origin):
    task = parse_task("## Tasks\n- [x] A\n- [ ] B\n- C", origin=origin)
    assert [(s.description, s.is_done) for s in task.subtasks] == [("A", True), ("B", False)]
    assert task.criteria == ()


def test_informal_text_adds_nothing_to_a_file_with_criteria():
    text = "## Acceptance\n- A\n## Tasks\n- [ ] B\n## Notes\nDon't touch `a.py`."
    task = parse_task(text, origin="file")
    assert (len(task.criteria), task.subtasks, task.out_of_scope) == (1, (), ())


def test_expected_result_of_a_manual_test_is_not_a_criterion():
    text = "## How to test\nOpen the cart.\n\nExpected result: it is empty"
    assert not prose.has_requirements(parse_task(text, origin="description"))


def test_ignores_informal_lines_of_the_template():
    template = "Do not edit `CHANGELOG.md`.\n## Tasks\n- [ ] Sign\n- [ ] Rebase"
    text = template.replace("[ ] Sign", "[x] Sign")
    assert not prose.has_requirements(parse_task(text, templates=[template], origin="description"))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Count items. Please don't touch `src/a.py`.", ["src/a.py"]),
        (
            "Do **not** modify a.py, `b/` or `Makefile`: they are shared.",
            ["a.py", "b/", "Makefile"],
        ),
        ("Add a size, but don’t change anything under `src/billing/`!", ["src/billing/"]),
        ("- Leave `a.py` alone", ["a.py"]),
        ("The `a.py` file must not be changed.", ["a.py"]),
        ("Don't change `a.py`'s public API.", []),
        ("Don't edit `a.py` by hand.", []),
        ("Don't edit `a.py`, regenerate it.", []),
        ("Don't touch `a.py`, unless a test needs it.", []),
        ("Don't change `RATE`.", []),
        ("We don't touch `a.py`.", []),
        ("```\nDon't touch `a.py`.\n```", []),
    ],
)
def test_prohibition_excludes_its_paths(sentence, expected):
    assert parse_task(sentence).out_of_scope == tuple(f"`{path}`" for path in expected)
