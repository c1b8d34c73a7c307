"""Parsing that all task formats share: ids, placeholders, patterns and paths in prose."""

from collections import Counter
from collections.abc import Iterable
from copy import replace

from gate.model.task import Criterion, Subtask, Task
from gate.support.code_text import compile_regex
from gate.support.errors import GateError
from gate.support.patterns import PathPatterns, expand_braces

_MAX_BRACE_EXPANSIONS = 5000

_LEADING_ID = (
    r"[\[(`]?((?:[A-Z]{1,5}[-_ ]?){1,2}\d{1,4}[a-z]?(?:[-.][A-Z]{0,2}\d{1,3}){0,2}"
    r"|[a-z]+(?:_[a-z]+)+(?=`?[:：]))(?:[\])]|`?\s?(?:[:：]|[.–—-]\s|[(（]))"
    r"|((?:AC|N?FR|SC|REQ)-?\d{1,4}(?:\.\d{1,3})?)\s"
)
_PLACEHOLDER = (
    r"(?i)none|n/?a|tbd|todo|nothing|no response|なし|特になし|无|暂无|無|待定|"
    r"(?:acceptance )?(?:criteri(?:on|a)|ac|item|task|requirement|完了条件|条件|标准)[ _-]?#?\d*|"
    r"x{2,}|\W*"
)
_ENCLOSED_TEXT = r"\[[^\[\]]*\]|<[^<>]*>|\{\{[^{}]*\}\}|~~[^~]*~~"
_WORD = r"(?a)[\w./@\[\]-]+"
_PATH_SYNTAX = r"/$|[\w\]]\.[A-Za-z][A-Za-z0-9]{0,9}$|^\.[a-z]|\w/[\w.]"


def parse_criterion(text: str) -> Criterion:
    """Return a criterion with the id at the start of `text`, if there is one."""
    text = " ".join(text.split())
    match = compile_regex(_LEADING_ID).match(text)
    return Criterion(text, id=(match[1] or match[2]).replace(" ", "-") if match else None)


def is_placeholder(text: str) -> bool:
    """Return whether `text` is an unfilled line of a template, or is struck through."""
    is_enclosed = compile_regex(_ENCLOSED_TEXT).fullmatch(text)
    return bool(is_enclosed or compile_regex(_PLACEHOLDER).fullmatch(text.strip(" _*.:：。…")))


def extract_paths(text: str) -> tuple[str, ...]:
    """Return the words of `text` that look like relative paths, whether or not they exist."""
    words = (word.rstrip(".").removeprefix("./") for word in compile_regex(_WORD).findall(text))
    paths = filter(compile_regex(_PATH_SYNTAX).search, words)
    return tuple(dict.fromkeys(path for path in paths if not path.startswith("/")))


def validate_scope_patterns(task: Task) -> Task:
    """Raise GateError for patterns that would make a rule fail or hang, else return `task`."""
    checks = [criterion.verify for criterion in task.criteria if criterion.verify]
    verify_patterns = [p for check in checks for p in (check.exists, check.search_pattern) if p]
    files = [path for subtask in task.subtasks for path in subtask.files]
    files += [name for kind, name, _ in task.declarations if kind == "file"]
    _check_brace_expansions(
        (*task.in_scope, *task.out_of_scope, *files, *verify_patterns), task.source
    )
    try:
        PathPatterns(verify_patterns)
    except GateError as error:
        raise GateError(f"{task.source}: {error}") from error
    return task


def _check_brace_expansions(entries: Iterable[str], source: str) -> None:
    """Limit the expansions of `{a,b}`: each is compiled, and a short pattern can have millions."""
    remaining = _MAX_BRACE_EXPANSIONS
    for span in (span for entry in entries for span in entry.split("`") if "{" in span):
        expansions = expand_braces(span, max(remaining, 1))
        if expansions is None or (remaining := remaining - len(expansions)) < 0:
            raise GateError(
                f"The braces in {source} expand to more than {_MAX_BRACE_EXPANSIONS:,} patterns."
            )


def deduplicate_subtask_ids(subtasks: Iterable[Subtask]) -> tuple[Subtask, ...]:
    """Add a suffix such as ` (2)` to each repeated id, because statuses are matched by id."""
    id_counts: Counter[str] = Counter()
    unique_subtasks = []
    for subtask in subtasks:
        id_counts[subtask.id] += 1
        count = id_counts[subtask.id]
        unique_subtasks.append(
            replace(subtask, id=f"{subtask.id} ({count})") if count > 1 else subtask
        )
    return tuple(unique_subtasks)
