"""Render results, tasks and rules for people and programs."""

import json
from collections.abc import Callable

from msgspec import Struct

from gate.model.result import CheckResult
from gate.reporters.markdown import render_comment
from gate.reporters.sarif import render_sarif
from gate.reporters.text import render_text


class OutputFormat(Struct, frozen=True):
    file_name: str
    render: Callable[[CheckResult], str]


def format_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


FORMATS = {
    "text": OutputFormat("result.txt", render_text),
    "markdown": OutputFormat("comment.md", render_comment),
    "json": OutputFormat("result.json", format_json),
    "sarif": OutputFormat("result.sarif", render_sarif),
}


def render_result(result: CheckResult, format_name: str) -> str:
    return FORMATS[format_name].render(result)


def render_files(result: CheckResult) -> dict[str, str]:
    """Return `result` in every format, by file name."""
    return {output.file_name: output.render(result) for output in FORMATS.values()}
