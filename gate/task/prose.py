"""Parses a task in free-form Markdown: a pull request's description, an issue or a file."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Sized
from copy import replace
from typing import Literal

from gate.model.task import Criterion, Subtask, Task
from gate.model.tree import FileReader
from gate.support import documents, schema
from gate.support.code_text import compile_regex
from gate.support.errors import GateError
from gate.support.limits import MAX_TASK_ENTRIES, describe_long_list
from gate.task import markdown, native
from gate.task.entries import is_placeholder, parse_criterion, validate_scope_patterns
from gate.task.field_entries import extract_criteria, extract_entries
from gate.task.field_parser import BlocksByField, group_blocks_by_field
from gate.task.labels import LabelClassifier, classify_informal_label, classify_label
from gate.task.markdown import Block
from gate.task.prohibitions import find_prohibited_paths

type Origin = Literal["issue", "description", "file"]

LOCATION_PATTERN = r"\.gate/tasks/.+\.md$"

_PREFIX_LENGTH = 16 * 1024
_GATE_FENCE = r"(?im)(?:```|~~~)[^`~\n]*gate[^\S\n]*$"
_LIST_MARKER = r"(?im)^[^\w\n]{0,40}?(?:[-*+]|\d+[.)])\s|\||<li"
_PREREQUISITE = (
    r"(?i)[\w.+#`-]+(?: [a-z]+)? ?(?:[>=]+ ?v?\d[\d.]*|v?\d+(?:\.[\dx]+)+\+?|v?\d+\+"
    r"|v?\d[\d.]* or (?:later|newer|higher|above))[`.]*"
)
"""A version such as `Python 3.10+`, which is also listed under the label "Requirements"."""
_VERIFICATION_TITLE = r"\btest|verif|validat|\bQA\b|check ?list"


def read_task(files: FileReader, location: str) -> Task | None:
    if not location.lower().endswith((".md", ".markdown", ".txt")):
        return None
    text = documents.decode_text(files.read(location) or b"", location)
    task = parse_prose_task(text, location, origin="file")
    return replace(task, source_files=(location,)) if has_requirements(task) else None


def has_requirements(task: Task) -> bool:
    has_scope = task.in_scope or task.out_of_scope
    return bool(task.type or has_scope or task.criteria or task.subtasks or task.declarations)


def parse_prose_task(
    text: str,
    source: str,
    title: str = "",
    templates: Collection[str] = (),
    origin: Origin = "issue",
) -> Task:
    """Parse `text`, ignoring each field that is unchanged from one of the repository's `templates`.

    A description's test plan gives no criteria: it was written after the work.
    """
    is_description = origin == "description"
    text = markdown.remove_quoted_text(text) if is_description else text
    _reject_oversized_prefix(text, source)
    blocks = markdown.parse_page(text, source)
    template_pages = list(map(markdown.parse_page, templates))
    fields = _group_edited_fields(blocks, template_pages, classify_label)
    entries = defaultdict(list, {field: extract_entries(fields[field]) for field in fields})
    goals = (*entries["goal"], title, *entries["summary"], *_extract_introduction(blocks))
    goal = next(filter(None, goals), "(no goal is stated)")

    code_blocks = [block for block in blocks if block.kind == "code"]
    for block in code_blocks:
        if block.label.split()[-1:] == ["gate"] and block.text.strip():
            return _parse_gate_block(block.text, source, goal)
    _reject_long_lists(entries.values(), source)

    scenarios = [block for block in code_blocks if block.label == "gherkin"]
    test_plan = [] if is_description else [b for b in fields["test_plan"] if b.checkbox is not None]
    criteria = (
        extract_criteria(fields["criteria"])
        or extract_entries(scenarios)
        or extract_entries(test_plan)
    )
    task = Task(
        goal=goal,
        source=source,
        type=_parse_task_type(entries["type"]),
        in_scope=tuple(entries["in_scope"]),
        out_of_scope=tuple(entries["out_of_scope"]),
        criteria=_parse_criteria(criteria),
    )
    # A file with acceptance criteria was written as a task, so its other text is only commentary.
    if not (origin == "file" and criteria):
        task = _add_informal_requirements(task, blocks, template_pages, origin)
    _reject_long_lists((task.criteria, task.subtasks, task.out_of_scope), source)
    return validate_scope_patterns(task)


def _group_edited_fields(
    blocks: Sequence[Block], templates: Sequence[list[Block]], classify: LabelClassifier
) -> BlocksByField:
    fields = group_blocks_by_field(blocks, classify)
    for template in templates:
        for field, template_blocks in group_blocks_by_field(template, classify).items():
            if fields[field] == template_blocks:
                del fields[field]
    return fields


def _add_informal_requirements(
    task: Task, blocks: Sequence[Block], templates: Sequence[list[Block]], origin: Origin
) -> Task:
    """Add prohibitions and a checklist to `task`, and other requirements if it has no criteria."""
    if origin == "description":
        sections = markdown.split_sections(blocks, _VERIFICATION_TITLE)
        excluded = {id(block) for s in sections if s.level > 1 for block in s.blocks}
        blocks = [block for block in blocks if id(block) not in excluded]
    template_texts = {block.text for template in templates for block in template}
    fields = _group_edited_fields(blocks, templates, classify_informal_label)
    checklist = [
        (block, text)
        for block, text in markdown.merge_nested_text(fields["checklist"])
        if block.checkbox is not None and not (block.text in template_texts or is_placeholder(text))
    ]
    criteria = _extract_requirements(fields, template_texts) or _extract_expected_result(fields)
    if origin == "issue":  # a pull request cannot check an issue's boxes
        criteria, checklist = criteria or [text for _, text in checklist], []
    paths = find_prohibited_paths([block for block in blocks if block.text not in template_texts])
    return replace(
        task,
        out_of_scope=(*task.out_of_scope, *(f"`{path}`" for path in dict.fromkeys(paths))),
        criteria=task.criteria or _parse_criteria(criteria),
        subtasks=tuple(
            Subtask(str(number), text, "completed" if block.is_checked else "pending")
            for number, (block, text) in enumerate(checklist, 1)
        ),
    )


def _extract_requirements(fields: BlocksByField, template_texts: Collection[str]) -> list[str]:
    blocks = [
        b for b in fields["requirements"] if b.kind != "code" and b.text not in template_texts
    ]
    return [e for e in extract_criteria(blocks) if not compile_regex(_PREREQUISITE).fullmatch(e)]


def _extract_expected_result(fields: BlocksByField) -> list[str]:
    """Return each item of a bug report's expected result. Its paragraphs are one criterion."""
    entries = extract_criteria(fields["expected"])
    is_list = any(block.kind == "item" for block in fields["expected"])
    return entries if is_list or not entries else [" ".join(entries)]


def _reject_long_lists(lists: Iterable[Sized], source: str) -> None:
    if any(len(entries) > MAX_TASK_ENTRIES for entries in lists):
        raise GateError(describe_long_list(f"A list in {source}"))


def _reject_oversized_prefix(text: str, source: str) -> None:
    """Reject a large `text` without parsing all of it, if its prefix already exceeds the limit."""
    # A `gate` block replaces the fields, so their size does not matter.
    if len(text) < 8 * _PREFIX_LENGTH or compile_regex(_GATE_FENCE).search(text):
        return
    fields = group_blocks_by_field(markdown.parse_page(text[:_PREFIX_LENGTH], source))
    for blocks in fields.values():
        if len(extract_entries(blocks)) <= MAX_TASK_ENTRIES:
            continue
        has_list = any(block.kind in ("item", "row") for block in blocks)
        # A later list in the same field would replace its paragraphs.
        if has_list or not compile_regex(_LIST_MARKER).search(text, _PREFIX_LENGTH):
            raise GateError(describe_long_list(f"A list in {source}"))


def _extract_introduction(blocks: Sequence[Block]) -> Iterator[str]:
    """Yield the top-level headings and paragraphs before the first label."""
    for block in blocks:
        if classify_label(block.text.partition("\n")[0]):
            return
        if (block.kind, block.level) in (("heading", 1), ("text", 0)):
            yield markdown.to_plain_text(block.text)


def _parse_gate_block(text: str, source: str, default_goal: str) -> Task:
    name = f"The `gate` block in {source}"
    data = text.encode(errors="replace")
    document = documents.parse_document(data, f"{name} (YAML)", is_task=True)
    if isinstance(document, dict):
        document = {"scope": default_goal} | document
    return replace(native.parse_task_document(document, name), source=source)


def _parse_task_type(entries: Sequence[str]) -> str | None:
    task_types = schema.load_schema("task")["properties"]["task_type"]["enum"]
    names = (entry.lower().replace(" ", "-").strip("`") for entry in entries)
    return next((name for name in names if name in task_types), None)


def _parse_criteria(entries: Sequence[str]) -> tuple[Criterion, ...]:
    criteria = tuple(map(parse_criterion, dict.fromkeys(entries)))
    if any(criterion.id for criterion in criteria):
        return criteria
    return tuple(replace(c, id=f"AC-{number}") for number, c in enumerate(criteria, 1))
