"""OpenSpec: `openspec/changes/ID/`, with `proposal.md`, `tasks.md` and the specs' deltas."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from gate.model.roles import FileRoles
from gate.model.task import Criterion, Task
from gate.model.tree import FileReader
from gate.task import markdown
from gate.task.markdown import Block
from gate.task.spec_directory import build_spec_task, read_page

LOCATION_PATTERN = r"(?:.*/)?openspec/changes/(?:archive/|(?!archive/))[^/]+(?=/)"


def read_task(files: FileReader, location: str, roles: FileRoles) -> Task | None:
    proposal = read_page(files, location, "proposal.md")
    if not proposal:
        return None
    criteria = [
        criterion
        for path in files.list_files(posixpath.join(location, "specs"))
        if path.endswith("/spec.md")
        for criterion in _parse_criteria(markdown.read_markdown(files, path))
    ]
    goal = markdown.find_first_heading([block for block in proposal if block.level == 1])
    goal = goal or markdown.find_first_paragraph(proposal)
    return build_spec_task(files, location, roles, goal, criteria, proposal)


def _parse_criteria(delta: Sequence[Block]) -> Iterator[Criterion]:
    """Yield a criterion for each scenario, removed requirement and requirement without scenarios.

    Older changes contain complete specs, so an `## ADDED` section is not required.
    """
    removed_level, requirement = 0, None
    for section in markdown.split_sections(delta):
        if section.level <= removed_level or not removed_level:
            removed_level = section.level if section.title.upper().startswith("REMOVED ") else 0
        kind, *names = re.split(r"[:：]\s*", section.title, maxsplit=1)
        kind, name = kind.lower() if names else "", "".join(names)
        if kind == "requirement":
            requirement = name
            if removed_level:
                yield Criterion(f"Removed: {name}", id=name)
            if markdown.split_sections(section.blocks, r"^Scenario[:：]"):
                continue
        if kind in ("requirement", "scenario") and not removed_level:
            texts = (block.text for block in section.blocks if block.kind != "code")
            steps = " ".join(map(markdown.to_plain_text, texts))
            yield Criterion(f"{name}: {steps}", id=name, group=requirement)
