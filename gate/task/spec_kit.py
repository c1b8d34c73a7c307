"""GitHub Spec Kit: `specs/NNN-name/spec.md` and `tasks.md`."""

import re
from collections.abc import Iterator, Sequence

from gate.model.roles import FileRoles
from gate.model.task import Criterion, Task
from gate.model.tree import FileReader
from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.markdown import Block
from gate.task.spec_directory import build_spec_task, read_page

LOCATION_PATTERN = r"specs/\d[^/]*(?=/)"

_STORY_TITLE = r"(?i)(?:user story|US|用[户戶]故事|使用者故事|ユーザー?ストーリー)[ -]?(\d+)"
_SCENARIOS_TITLE = r"(?i)acceptance (?:scenarios|criteria)|[验驗]收|受け?入れ?"
_REQUIREMENT_ID = r"((?:N?FR|SC)-(?:[A-Z]{1,8}-?)?\d+[a-z]?)(?:\s?[:：(（|]|\s[–—-]\s)"
_TEMPLATE_PLACEHOLDER = r"\[(?:specific capability|initial state|Measurable metric|FEATURE NAME)"


def read_task(files: FileReader, location: str, roles: FileRoles) -> Task | None:
    spec = read_page(files, location, "spec.md")
    has_placeholder = compile_regex(_TEMPLATE_PLACEHOLDER).search
    criteria = [c for c in _parse_criteria(spec) if not has_placeholder(c.description)]
    if not criteria and not (spec and read_page(files, location, "tasks.md")):
        return None
    goal = re.split(r"[:：]\s*", markdown.find_first_heading(spec), maxsplit=1)[-1]
    return build_spec_task(files, location, roles, goal, criteria, spec)


def _parse_criteria(spec: Sequence[Block]) -> Iterator[Criterion]:
    story, story_level, in_scenarios, number = "", 0, False, 0
    requirement_ids = set()
    for block, text in markdown.merge_nested_text(spec):
        if block.kind == "heading" and (match := compile_regex(_STORY_TITLE).match(text)):
            story, story_level, number = f"US{match[1]}", block.level, 0
        elif block.kind == "heading" and block.level <= story_level:
            story = ""
        if match := compile_regex(_REQUIREMENT_ID).match(text):
            if match[1] not in requirement_ids:  # a later mention is a cross-reference
                requirement_ids.add(match[1])
                yield Criterion(text, id=match[1])
        elif block.kind == "heading" or not block.level:
            in_scenarios = bool(compile_regex(_SCENARIOS_TITLE).search(text[-40:]))
        elif block.kind == "item" and (in_scenarios or text.startswith("Given ")):
            number += 1
            criterion_id = f"{story}-AC{number}".removeprefix("-")
            yield Criterion(f"{criterion_id}: {text}", id=criterion_id, group=story or None)
