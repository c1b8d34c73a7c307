"""Backlog.md: one file for each task, with front matter and numbered checkboxes."""

import re
from collections.abc import Iterator

from gate.model.task import Criterion, Progress, Subtask, Task
from gate.model.tree import FileReader
from gate.support import documents
from gate.task import markdown
from gate.task.entries import deduplicate_subtask_ids, extract_paths, is_placeholder
from gate.task.markdown import Block

LOCATION_PATTERN = r"\.?backlog/(?:archive/)?(?:tasks|completed|drafts)/.+\.md$"

_PROGRESS_BY_STATUS: dict[str, Progress] = {
    "to do": "planned",
    "draft": "planned",
    "done": "finished",
}


def read_task(files: FileReader, location: str) -> Task | None:
    if not location.endswith(".md"):
        return None
    page = documents.decode_text(files.read(location) or b"", location)
    front_matter, body = markdown.split_front_matter(page)
    if not _get_field(front_matter, "id") or not _get_field(front_matter, "title"):
        return None
    progress = _PROGRESS_BY_STATUS.get(_get_field(front_matter, "status").lower(), "started")
    # In a finished task, this list is an often incomplete record of the work, and not its scope.
    planned_files = "" if progress == "finished" else _get_field(front_matter, "modified_files")
    return Task(
        goal=_get_field(front_matter, "title"),
        source=location,
        type="bug-fix" if _get_field(front_matter, "type") == "bug" else None,
        criteria=tuple(
            Criterion(f"AC-{number}: {text}", id=f"AC-{number}")
            for number, text, _ in _parse_checklist(body, location, "AC", "^acceptance criteria")
        ),
        subtasks=deduplicate_subtask_ids(
            Subtask(f"DoD-{number}", text, "completed" if item.is_checked else "pending")
            for number, text, item in _parse_checklist(body, location, "DOD", "^definition of done")
        ),
        mentioned_paths=extract_paths(planned_files),
        source_files=(location,),
        progress=progress,
        has_earlier_work=progress != "planned",
    )


def _get_field(front_matter: str, name: str) -> str:
    """Read `name` with a regex: the front matter is often invalid YAML (`assignee: @user`)."""
    match = re.search(rf"(?m)^{name}:(?: +[>|]-? *$)?(.*(?:\n[ -].*)*)", front_matter)
    return " ".join(match[1].split()).strip("'\"") if match else ""


def _parse_checklist(
    body: str, source: str, marker: str, title: str
) -> Iterator[tuple[str, str, Block]]:
    """Yield the number, text and block of each item between the markers, else under `title`."""
    marked = body.partition(f"<!-- {marker}:BEGIN -->")[2].partition(f"<!-- {marker}:END -->")[0]
    blocks = markdown.parse_markdown(marked, source)
    blocks = blocks or markdown.find_section_blocks(markdown.parse_markdown(body, source), title)
    items = [entry for entry in markdown.merge_nested_text(blocks) if entry[0].kind == "item"]
    for default_number, (item, text) in enumerate(items, 1):
        match = re.match(r"#(\d+) ", text)
        description = text[match.end() :] if match else text
        if not is_placeholder(description):
            yield match[1] if match else str(default_number), description, item
