import pytest

from gate.extensions.plangate.handoff import check_sections, read_handoff
from gate.extensions.plangate.model import TaskDirectory
from gate.extensions.plangate.stated_totals import check_stated_totals
from tests.support.memory import MemoryTree
from tests.support.plangate import TASK_PATH, create_handoff


def parse_handoff(text):
    return read_handoff(TaskDirectory(MemoryTree({f"{TASK_PATH}/handoff.md": text}), TASK_PATH))


def parse_verdicts(text):
    return [row.verdict for row in parse_handoff(text).rows]


SPELLINGS = {
    "pass": [
        *("PASS", "pass", "PASS (T1)", "PASS（FAIL 0 件）", "✅ PASS（既存）", "✅", "✔️", "`PASS`"),
        *("✅ doctor が FAIL を返す", "ＰＡＳＳ", "~~FAIL~~ PASS", "合格", "✅ 未設定でも動く"),
    ],
    "fail": ["FAIL", "**FAIL**（2 件）", "❌", "✅ FAIL", "PASS → FAIL", "N/A → FAIL", "不合格"],
    "warn": ["WARN", "\x1b[33mWARN\x1b[0m", "**WARN / 保留**", "⚠️ PASS", "条件付き PASS"],
    "pending": ["PENDING", "SKIP", "", "PASSABLE", "not PASS", "未実施", "NAME", "PASS 予定"],
    "dropped": ["N/A → 採用見送り", "n/a"],
}


@pytest.mark.parametrize("verdict", SPELLINGS)
def test_recognizes_verdict_spellings(verdict):
    assert parse_verdicts(create_handoff(*SPELLINGS[verdict])) == [verdict] * len(
        SPELLINGS[verdict]
    )


@pytest.mark.parametrize(
    "table",
    [
        "| AC | 検証 | 判定 |\n|-|-|-|\n| a \\| b | FAIL を返す | PASS |\n| AC-2 | PASS | FAIL |",
        "| AC | 期待結果 | TC | 検証結果 |\n|-|-|-|-|\n|1|FAIL|1|✅|\n|2|PASS|2|❌|",
        "AC | Outcome\n-|-\nfirst | PASS\nsecond | FAIL",
        "| AC | 判定 |\n|-|-|\n| AC-1 | PASS |\n\n| AC-2 | FAIL |",
        "| AC | 判定 |\n| AC-1 | PASS |\n| AC-2 | FAIL |",
        "| AC | 判定 |\n|-|-|\n| AC-1 | PASS |\n| AC-2 | FAIL |\nV-1 全 PASS。",
        "| AC | 判定 |\n|-|-|\n| AC-1 | PASS |\n| AC-2 | FAIL |\n| | |\n| **合計** | 1/2 |",
        "| AC | 判定 |\n|-|-|\n| a | PASS |\n\n### More\n\n| AC | 判定 |\n|-|-|\n| b | FAIL |",
        "| AC | 判定 |\n|-|-|\n| AC-1 | PASS |\n\n## 2.\n|課題|結果|\n|-|-|\n| AC-2 | FAIL |",
        "| Who | When |\n|-|-|\n| me | now |\n\n| AC | 判定 |\n|-|-|\n| a | PASS |\n| b | FAIL |",
        "| AC | 判定 (PASS/FAIL) | 根拠 |\n|-|-|-|\n| a | PASS | PASS |\n| b | FAIL | PASS |",
        "| AC | Expected | Actual |\n|-|-|-|\n| a | PASS | PASS |\n| b | PASS | FAIL |",
        "| AC | Status | Result |\n|-|-|-|\n| a | done | PASS |\n| b | done | FAIL |",
        "| 判定 | AC |\n|-|-|\n| PASS | a |\n| FAIL | b |",
        "| AC | 判定 |\n|-|-|\n| a | PASS |\n| b | PASS (Linux) / FAIL (macOS) |",
        "| AC | 判定 |\n|-|-|\n| a | PASS |\n\n| 追加の基準 | 結果 |\n|-|-|\n| b | FAIL |",
        "|AC|判定|\n|-|-|\n|AC-1|PASS|\n|AC-2|PASS|\n\n|Again|結果|\n|-|-|\n|AC-2|FAIL|",
        "|判定|件数|\n|-|-|\n|FAIL|1|\n\n| AC | 判定 |\n|-|-|\n| a | PASS |\n| b | FAIL |",
    ],
)
def test_finds_failure_in_every_table_layout(table):
    assert parse_verdicts(f"## 1. Results\n\n{table}\n") == ["pass", "fail"]


def test_ignores_unrelated_tables():
    history = "## 1-bis. Review\n\n| AC | 判定 |\n|---|---|\n| AC-1 | FAIL |\n| MJ-1 | FAIL |"
    example = "```\n| AC-9 | FAIL | x |\n```"
    assert parse_verdicts(create_handoff("PASS", summary=f"{example}\n\n{history}")) == ["pass"]


@pytest.mark.parametrize(
    ("sections", "summary", "decision", "reason"),
    [
        ("23456", "", "PASS", None),
        ("234567", "## 1-bis. More", "PASS", None),
        ("2345", "```\n## 6. Tests\n```\n<!--\n## 6. Tests\n-->", "WARN", "only 5/6"),
        ("22", "", "FAIL", "only 2/6"),
    ],
)
def test_missing_sections_block(sections, summary, decision, reason):
    result = check_sections(
        parse_handoff(create_handoff("PASS", summary=summary, sections=sections))
    )
    assert (result.decision, result.blocker and result.blocker.reason[:8]) == (decision, reason)


@pytest.mark.parametrize(
    ("rows", "summary", "decision"),
    [
        (["PASS", "PASS", "N/A"], "**総合**: 2/2 基準 PASS", "PASS"),
        (["PASS", "FAIL"], "**総合**: **1 / 2 PASS**", "PASS"),
        (["PASS", "FAIL"], "**総合**: `2/2 基準 PASS`", "FAIL"),
        (["PASS", "PENDING"], "**総合: 1/1 PASS**", "FAIL"),
        (["PASS", "WARN"], "**全 2/2 PASS**", "FAIL"),
        (["PASS", "FAIL"], "All criteria PASS.", "FAIL"),
        (["PASS"], "Total: 3/3", "FAIL"),
        (["PASS", "PASS"], "**総合**: 1/2 PASS", "WARN"),
        (["PASS", "FAIL"], "hook tests: 60/60 PASS", "n/a"),
        (["PASS"], "The suite:\n52/52 PASS\n\nTotal: 40/40 tests", "n/a"),
        (["PASS"], "| Suite | Result |\n|-|-|\n| a | PASS |\n| Total | 9/9 |", "n/a"),
        (["PASS", "WARN"], "All passing tests were kept.", "n/a"),
        (["PASS", "N/A"], "総合: 2/2 PASS", "WARN"),
        (["PASS", "FAIL"], "2/2 PASS", "FAIL"),
        (["PASS", "FAIL"], "All acceptance criteria passed.", "FAIL"),
        (["PASS", "FAIL"], "全 2 件 PASS", "FAIL"),
        (["PASS", "FAIL"], "| **合計** | 2/2 PASS |", "FAIL"),
    ],
)
def test_compares_stated_total_with_table(rows, summary, decision):
    result = check_stated_totals(parse_handoff(create_handoff(*rows, summary=summary)))
    assert (result.decision, bool(result.blocker)) == (decision, decision == "FAIL")


@pytest.mark.parametrize("total", [2, 6])
def test_range_counts_as_one_or_several_criteria(total):
    text = create_handoff("PASS", "PASS", summary=f"総合: {total}/{total}").replace(
        "AC-2", "AC-2〜6"
    )
    assert check_stated_totals(parse_handoff(text)).decision == "PASS"
