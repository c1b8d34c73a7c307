"""The usual labels of a task's fields, mainly in English, Chinese and Japanese."""

import re
from collections.abc import Callable
from typing import Literal

from gate.support.code_text import compile_regex
from gate.task.prohibitions import may_contain_prohibition

type TaskField = Literal[
    "goal", "summary", "type", "in_scope", "out_of_scope", "criteria", "test_plan", "other",
    "requirements", "expected", "actual", "checklist",
]  # fmt: skip
type LabelClassifier = Callable[[str, TaskField | None], TaskField | None]

_LABELS_BY_FIELD: dict[TaskField, str] = {
    "goal": "(?:task )?goals?|objectives?|purpose|目[标標的]|任务目标|ゴール",
    "summary": "summary|description|overview|what|user story|概[要述]|描述|摘要|説明",
    "type": "task type|任务类型|タスク種別",
    "in_scope": (
        "(?:(?:what s|what is|files) )?in scope|scope(?: in| of work)?|"
        "(?:allowed|target) (?:files|paths)|files to (?:change|modify|edit|touch)|"
        "(?:修改|改动|变更|变动|工作|任务)?[范範][围圍][内內]?|"
        "スコープ内?|(?:対象|対応|変更|作業)範囲|やること"
    ),
    "out_of_scope": (
        "(?:(?:what s|what is|files|explicitly) )?(?:out of|not in|outside(?: of)?(?: the)?) scope"
        "(?: for this (?:pr|issue|task|change))?|scope out|non ?(?:goals?|scope)|not included|"
        "exclusions|(?:do not|don t) (?:touch|change|modify)|off limits|"
        "[范範][围圍]之?外|非目[标標]|不在[范範][围圍][内內]?|超出范围|非范围|不包[含括]|"
        "不做(?:的事|什么)?|(?:スコープ|scope ?|対象|範囲)外|非スコープ|非対象|やらないこと"
    ),
    "criteria": (
        r"acceptance(?: criteri(?:a|as|on)| tests?| checklist| scenarios| conditions)?(?: \d+)?|"
        "acceptance(?: criteria)? for (?:an?|the|this) [a-z]+|"
        "criterios de aceptaci[oó]n|crit[eé]rios de aceit(?:e|ação)|critères d acceptation|"
        "(?:akzeptanz|abnahme)kriterien|"
        "acs?|(?:success|completion|done|exit) criteria|definition of done|dod|done when|"
        "[验驗]收(?:[标標][准準]|[条條]件|要求|清单)?|完成(?:[标標][准準]|[条條]件|定义)|"
        "受け?入れ?(?:条件|基準)|(?:完了|達成|終了)(?:条件|基準|の定義)"
    ),
    "test_plan": "test(?:ing)? plan|测试计划|テスト計画|テストプラン",
    "other": (
        "(?:sub ?)?tasks|(?:additional |technical |implementation )?(?:notes?|info|context)|"
        "references?|related(?: issues?)?|dependencies|screenshots?|checklist|"
        "備考|参考|备注|タスク"
    ),
}
_INFORMAL_LABELS_BY_FIELD: dict[TaskField, str] = {
    "requirements": (
        "(?:(?:non ?)?functional |technical |feature )?requirements|(?:功能)?需求|(?:機能)?要件"
    ),
    "expected": (
        "(?:expected|desired)(?: (?:results?|behaviou?r|outcome|output))?|what should happen|"
        "what (?:did |do )?(?:you|i) expect(?:ed)?(?: to (?:happen|see))?|"
        "[预期][期望](?:的)?(?:结果|行为)|期待(?:する|される)?(?:結果|動作|挙動)"
    ),
    "actual": (
        "(?:actual|current|observed)(?: (?:results?|behaviou?r|outcome|output))?|"
        "what (?:actually )?happen(?:s|ed)(?: instead)?|(?:steps |how )?to reproduce|"
        "实际(?:结果|行为)|実際の(?:結果|動作|挙動)"
    ),
    "checklist": "(?:sub ?|implementation )?tasks|task list|任务(?:清单|列表)?|タスク",
    "other": "environment|versions?|logs?|os|platform|workaround",
}
"""Labels that also occur inside the fields above, so they are read in a separate pass."""
_FIELDS_BY_SCOPE_SUBLABEL: dict[str, TaskField] = {
    **dict.fromkeys(("in", "included", "includes", "包含", "包括", "対象"), "in_scope"),
    **dict.fromkeys(("out", "excluded", "excludes", "排除"), "out_of_scope"),
}
_DECORATION = r"[(（][^()（）]*[)）]|^\W*[\d一二三四五六七八九十]+[.．)、]|[①-⑳]|:[a-z_]+:"
_LINE_END = r"(?i)\n|</?(?:h[1-6]|summary|p|br|li)\b[^<>]*>"
_MAX_LABEL_LENGTH = 80


def classify_label(label: str, open_field: TaskField | None = None) -> TaskField | None:
    """Return the field that `label` names. A label such as `Out` needs a scope as `open_field`.

    Case, emoji, numbering, a remark in parentheses and a translation after a slash are ignored.
    """
    for words in _normalize_translations(label):
        if field := _match_field(words, _LABELS_BY_FIELD):
            return field
        if open_field in ("in_scope", "out_of_scope") and words in _FIELDS_BY_SCOPE_SUBLABEL:
            return _FIELDS_BY_SCOPE_SUBLABEL[words]
    return None


def classify_informal_label(label: str, open_field: TaskField | None = None) -> TaskField | None:
    """Like `classify_label`, but also recognize the labels of feature requests and bug reports."""
    # A lowercase "expected" is a wrapped word of a sentence, or the output of a test.
    translations = [] if label[:1].islower() else _normalize_translations(label)
    fields = (_match_field(words, _INFORMAL_LABELS_BY_FIELD) for words in translations)
    return next(filter(None, fields), None) or classify_label(label, open_field)


def _normalize_translations(label: str) -> list[str]:
    if len(label) > _MAX_LABEL_LENGTH:
        return []
    translations = re.split(r"[/／|]", compile_regex(_DECORATION).sub(" ", label))
    return [" ".join(re.findall(r"[^\W_]+", text.lower())) for text in translations]


def _match_field(words: str, labels_by_field: dict[TaskField, str]) -> TaskField | None:
    fields = (f for f, labels in labels_by_field.items() if compile_regex(labels).fullmatch(words))
    return next(fields, None)


def may_contain_task(text: str) -> bool:
    """A prefilter with no false negatives, so that most descriptions need no Markdown parsing."""
    if re.search(r"(?i)(?:```|~~~) ?(?:(?:ya?ml )?gate|gherkin)", text):
        return True
    for line in compile_regex(_LINE_END).split(text):
        before_colon = re.split(r"(?<=\w)\W{0,4}[:：】]", line[:200])[0]
        without_tags = re.sub(r"<[^<>]*>|\[.\]", " ", before_colon)
        label = re.split(r"(?<=\w)(?:\*\*|__)", without_tags)[0]
        if classify_informal_label(label) not in (None, "goal", "summary", "actual", "other"):
            return True
    return may_contain_prohibition(text)
