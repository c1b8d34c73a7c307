"""Converts a PlanGate task to a `Task`: criteria from its brief, and scope from its boundary."""

import re
from collections.abc import Iterator

from gate.extensions.plangate.boundary import read_boundary
from gate.extensions.plangate.handoff import CRITERION_ID_PATTERN
from gate.extensions.plangate.model import (
    APPROVAL,
    AUDIT_DIRECTORY,
    BRIEF,
    HANDOFF,
    PLAN,
    TASK_ID_PATTERN,
    TaskDirectory,
)
from gate.model.task import Criterion, Task
from gate.model.tree import FileReader
from gate.task import markdown
from gate.task.entries import validate_scope_patterns
from gate.task.formats import TaskFormat

_GOAL_TITLE = r"^\W*+(?:Goal|ゴール)"
_CRITERIA_TITLE = r"^[\W\d]*+(?:受け?入れ?(?:基準|条件)|Acceptance Criteria|AC(?![-\w]))"


def read_task(files: FileReader, location: str) -> Task | None:
    directory = TaskDirectory(files, location)
    if not re.fullmatch(TASK_ID_PATTERN, directory.id) or not directory.exists():
        return None
    brief = markdown.read_markdown(files, directory.get_path(BRIEF))
    plan = markdown.read_markdown(files, directory.get_path(PLAN))
    boundary = read_boundary(directory)
    goal_blocks = markdown.find_section_blocks(plan, _GOAL_TITLE)
    goal = markdown.to_plain_text(goal_blocks[0].text) if goal_blocks else ""
    allowed = (*boundary.allowed, f"{AUDIT_DIRECTORY}/") if boundary.allowed else ()
    # The prefix makes each entry prose for the reviewer, even if the entry is a path.
    exclusions = (f"Not in this task: {entry}" for entry in _list_entries(brief, "^Out of scope"))
    paths = {*directory.list_files(), directory.get_path(HANDOFF), directory.get_path(APPROVAL)}
    task = Task(
        goal=goal or markdown.find_first_heading([*brief, *plan]) or directory.id,
        source=location,
        in_scope=() if boundary.is_inferred else tuple(f"`{pattern}`" for pattern in allowed),
        mentioned_paths=allowed if boundary.is_inferred else (),
        out_of_scope=(*(f"`{pattern}`" for pattern in boundary.forbidden), *exclusions),
        criteria=tuple(map(_parse_criterion, _list_entries(brief, _CRITERIA_TITLE))),
        source_files=(*sorted(paths), *filter(None, [boundary.work_item_path])),
        progress="started" if directory.read(HANDOFF) is None else "finished",
    )
    return validate_scope_patterns(task)


def _list_entries(blocks: list[markdown.Block], title_pattern: str) -> Iterator[str]:
    """Yield the list items and table rows of the sections that match `title_pattern`."""
    for block in markdown.find_section_blocks(blocks, title_pattern):
        if block.kind == "item":
            if block.level == 1 or re.match(CRITERION_ID_PATTERN, block.text):
                yield markdown.to_plain_text(block.text)
        elif block.kind == "row" and block.label != "head" and any(block.cells[1:]):
            yield markdown.to_plain_text(": ".join(filter(None, block.cells)))


def _parse_criterion(text: str) -> Criterion:
    match = re.match(CRITERION_ID_PATTERN, text)
    return Criterion(text, id=re.sub(r"^\W+", "", match[0]) if match else None)


PLANGATE_FORMAT = TaskFormat(r"docs/working/TASK-(?!XXXX/)[0-9A-Za-z]+(?=/)", read_task)
