"""What Spec Kit, Kiro and OpenSpec share: a `tasks.md` that several pull requests complete."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from gate.model.roles import FileRoles
from gate.model.task import Criterion, Subtask, Task
from gate.model.tree import FileReader
from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.entries import deduplicate_subtask_ids, extract_paths, validate_scope_patterns
from gate.task.markdown import Block

_SUBTASK_ID = r"(T-?\d+[a-z]?|\d+(?:\.\d+)*[a-z]?)[.:]?\s+"
_REQUIREMENT_LIST = r"(?i)(?:requirements?|需求|要件|要求)[*_\s]{0,4}[:：]?([\d.,，、\s*_]{1,300})"
_CRITERION_ID = r"\bUS\d+\b|\b[A-Z]{2,4}-\d+[a-z]?\b"
_OUT_OF_SCOPE_TITLE = r"^(?:non-?goals|out of scope|非目标|范围外|対象外|スコープ外)"


def read_page(files: FileReader, location: str, name: str) -> list[Block]:
    return markdown.read_markdown(files, posixpath.join(location, name))


def build_spec_task(
    files: FileReader,
    location: str,
    roles: FileRoles,
    goal: str,
    criteria: Iterable[Criterion],
    spec: Sequence[Block],
) -> Task:
    criteria = tuple(criteria)
    checklist = read_page(files, location, "tasks.md")
    subtasks = deduplicate_subtask_ids(_parse_subtasks(checklist, criteria))
    is_finished = subtasks and not any(subtask.is_open for subtask in subtasks)
    exclusions = markdown.find_section_blocks(spec, _OUT_OF_SCOPE_TITLE)
    task = Task(
        goal=goal or posixpath.basename(location),
        source=location,
        out_of_scope=tuple(markdown.to_plain_text(b.text) for b in exclusions if b.kind == "item"),
        criteria=criteria,
        subtasks=subtasks,
        source_files=tuple(p for p in files.list_files(location) if not roles.is_source(p)),
        is_phased=True,
        progress="finished" if is_finished else "started",
    )
    return validate_scope_patterns(task)


def _parse_subtasks(blocks: Sequence[Block], criteria: Sequence[Criterion]) -> Iterator[Subtask]:
    phrase_ids = {name for c in criteria for name in (c.id, c.group) if name and " " in name}
    for item, details in _group_checkbox_items(blocks):
        first_line = markdown.to_plain_text(item.text.partition("\n")[0])
        title = first_line.removeprefix("\\").removeprefix("* ")
        id_match = compile_regex(_SUBTASK_ID).match(title)
        text = "\n".join((item.text, *details))
        requirement_lists = " ".join(compile_regex(_REQUIREMENT_LIST).findall(text))
        yield Subtask(
            id=id_match[1] if id_match else title,
            description=title[id_match.end() :] if id_match else title,
            status=_get_checkbox_status(item),
            criterion_ids=(
                *re.findall(r"\d+(?:\.\d+)?", requirement_lists),
                *compile_regex(_CRITERION_ID).findall(text),
                *sorted(phrase for phrase in phrase_ids if phrase in text),
            ),
            mentioned_paths=extract_paths(text),
            is_optional=item.text.startswith(("* ", "\\* ")),  # Kiro's optional marker, `[ ]*`
        )


def _get_checkbox_status(item: Block) -> str:
    if item.is_checked:
        return "completed"
    return "in progress" if item.checkbox else "pending"


def _group_checkbox_items(blocks: Sequence[Block]) -> list[tuple[Block, list[str]]]:
    """Return each checkbox item, with the text of the blocks that follow it in its list."""
    items: list[tuple[Block, list[str]]] = []
    details: list[str] = []
    for block in blocks:
        if block.checkbox is not None:
            details = []
            items.append((block, details))
        elif block.kind == "heading" or not block.level:
            details = []
        else:
            details.append(block.text)
    return items
