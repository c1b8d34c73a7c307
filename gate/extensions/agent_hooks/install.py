"""Adds the stop hook and the instructions to an agent's files, and keeps their other content."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gate.model.tree import FileReader
from gate.support.documents import parse_json
from gate.support.errors import GateError

# Exit code 2 blocks a stop. A gate that rejects its arguments would block every stop.
HOOK_COMMAND = "gate hook || exit 1"
INSTRUCTIONS = """\
## Scoregate

- Start with `gate task show --task <your task>`. Change nothing that it puts out of scope.
- Give each criterion a test that cites its id and fails without your change.
- Tick or complete the subtasks that you finish. Do not edit the task's wording.
- Finish with `gate check --fail-on review --task <your task>`, and fix what it reports. If a
  finding needs a person's decision, say so. Claim in the description only what you verified.
- Then make a test fail on each fault that the report lists as the next goal. It never blocks.
- Without a task file, omit `--task`.
"""

_INSTALLED_HOOK = r'"command"\s*:\s*"(?:[^"\\]|\\.)*\bgate hook\b'
_TIMEOUT_SECONDS = 1800
_HANDLER = {"command": HOOK_COMMAND, "timeout": _TIMEOUT_SECONDS}
_HANDLER_GROUP = {"hooks": [{"type": "command", **_HANDLER}]}
_SHARED_INSTRUCTIONS_PATH = "AGENTS.md"


class Agent(NamedTuple):
    settings_path: str
    event_name: str
    hook_entry: dict[str, Any]
    required_settings: dict[str, Any]
    instructions_path: str
    next_steps: tuple[str, ...] = ()


AGENTS = {
    "claude": Agent(".claude/settings.json", "Stop", _HANDLER_GROUP, {}, "CLAUDE.md"),
    "codex": Agent(
        ".codex/hooks.json",
        "Stop",
        _HANDLER_GROUP,
        {},
        _SHARED_INSTRUCTIONS_PATH,
        next_steps=("In Codex, trust the new hook with `/hooks`.",),
    ),
    "cursor": Agent(
        ".cursor/hooks.json", "stop", _HANDLER, {"version": 1}, _SHARED_INSTRUCTIONS_PATH
    ),
}


def render_agent_files(agent: Agent, files: FileReader) -> Iterator[tuple[str, str]]:
    """Yield the path and new text of each file that lacks the hook or the instructions."""
    settings_text = _read_text(files, agent.settings_path)
    if not re.search(_INSTALLED_HOOK, settings_text):
        yield agent.settings_path, _add_hook(agent, settings_text)
    path = agent.instructions_path
    if re.search(rf"(?<!\S)@(?:\./)?{_SHARED_INSTRUCTIONS_PATH}\b", _read_text(files, path)):
        path = _SHARED_INSTRUCTIONS_PATH  # which the agent's own file imports
    if not re.search(r"(?m)^#+ Scoregate\s*$", text := _read_text(files, path)):
        separator = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        yield path, text + _match_line_endings(separator + INSTRUCTIONS, text)


def _add_hook(agent: Agent, text: str) -> str:
    try:
        settings = agent.required_settings | parse_json(text.removeprefix("\ufeff").strip() or "{}")
        settings.setdefault("hooks", {}).setdefault(agent.event_name, []).append(agent.hook_entry)
    except (ValueError, TypeError, AttributeError) as error:
        raise GateError(
            f"Cannot add the hook to {agent.settings_path}. Expected plain JSON, in which "
            f"`hooks.{agent.event_name}` is a list: {error}."
        ) from error
    indent = match[0] if (match := re.search(r"(?m)^[ \t]+", text)) else "  "
    return _match_line_endings(json.dumps(settings, indent=indent, ensure_ascii=False) + "\n", text)


def _read_text(files: FileReader, path: str) -> str:
    try:
        return (files.read(path) or b"").decode()
    except UnicodeDecodeError as error:
        raise GateError(f"{path} is not UTF-8. Save the file as UTF-8.") from error


def _match_line_endings(text: str, existing_text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in existing_text else text
