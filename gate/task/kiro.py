"""Kiro: `.kiro/specs/NAME/requirements.md` or `bugfix.md`, and `tasks.md`."""

from collections.abc import Iterator, Sequence
from copy import replace

from gate.model.roles import FileRoles
from gate.model.task import Criterion, Task
from gate.model.tree import FileReader
from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.markdown import Block
from gate.task.spec_directory import build_spec_task, read_page

LOCATION_PATTERN = r"(?:.*/)?\.kiro/specs/[^/]+(?=/)"

_REQUIREMENT_TITLE = r"(?i)(?:requirement|req|需求|要件|要求)[ -]?(\d+(?:\.\d+)?)|(\d+)\.\s"
_NUMBERED_LINE = r"(?m)^\**(\d+)\.(\d+)[.*]*\s"
_DEFECT_GROUP, _UNCHANGED_BEHAVIOR_GROUP = "1", "3"


def read_task(files: FileReader, location: str, roles: FileRoles) -> Task | None:
    bugfix = read_page(files, location, "bugfix.md")
    spec = bugfix or read_page(files, location, "requirements.md")
    if not spec:
        return None
    criteria = _parse_bugfix_criteria(spec) if bugfix else _parse_requirements(spec)
    goal = markdown.find_first_paragraph(spec)
    task = build_spec_task(files, location, roles, goal, criteria, spec)
    return replace(task, type="bug-fix" if bugfix else None)


def _parse_requirements(spec: Sequence[Block]) -> Iterator[Criterion]:
    requirement, level, number = "", 0, 0
    for block, text in markdown.merge_nested_text(spec):
        if block.kind == "heading" and (match := compile_regex(_REQUIREMENT_TITLE).match(text)):
            requirement, level, number = match[1] or match[2], block.level, 0
        elif block.kind == "heading" and block.level <= level:
            requirement = ""
        elif requirement and block.kind == "item" and block.label:
            number += 1
            criterion_id = f"{requirement}.{number}"
            yield Criterion(f"{criterion_id} {text}", id=criterion_id, group=requirement)
        elif requirement and block.kind != "code":
            yield from _parse_numbered_lines(block)


def _parse_bugfix_criteria(spec: Sequence[Block]) -> Iterator[Criterion]:
    """Items 1.x describe the defect, 2.x the expected behavior, and 3.x unchanged behavior."""
    for block in spec:
        for criterion in _parse_numbered_lines(block) if block.kind in ("text", "item") else ():
            if criterion.group != _DEFECT_GROUP:
                is_unchanged = criterion.group == _UNCHANGED_BEHAVIOR_GROUP
                yield replace(criterion, preserves_behavior=is_unchanged)


def _parse_numbered_lines(block: Block) -> Iterator[Criterion]:
    """Parse lines that start with a number such as `2.1`, which is not a Markdown list marker."""
    parts = compile_regex(_NUMBERED_LINE).split(block.text)
    for group, number, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        criterion_id, description = f"{group}.{number}", markdown.to_plain_text(text)
        yield Criterion(f"{criterion_id} {description}", id=criterion_id, group=group)
