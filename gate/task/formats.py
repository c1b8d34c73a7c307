"""The formats in which repositories store tasks.

A task's location is the path of its file or directory.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from gate.model.roles import FileRoles, is_vendored
from gate.model.task import Task
from gate.model.tree import FileReader
from gate.support.code_text import compile_regex
from gate.task import ai_spec, align, backlog, kiro, native, openspec, prose, spec_kit

_TOOL_METADATA_PREFIXES = (
    ".specify/", ".lazygophers/", "openspec/specs/", "backlog/config.yml", ".backlog/config.yml",
)  # fmt: skip
_EVAL_OUTPUT_SUFFIXES = ("/eval-result.md", "/eval-result.json")


class TaskFormat(NamedTuple):
    location_pattern: str
    """A regex that matches the task's location at the start of each of its paths."""
    read_task: Callable[[FileReader, str], Task | None]
    """Returns None if the location has no task in this format. Raises GateError if invalid."""

    def match_location(self, path: str) -> str | None:
        match = compile_regex(self.location_pattern).match(path)
        return match[0] if match else None


class TaskFormats:
    def __init__(self, roles: FileRoles, extension_formats: Iterable[TaskFormat] = ()) -> None:
        self.roles = roles
        self._formats = (
            *extension_formats,
            TaskFormat(align.LOCATION_PATTERN, align.read_task),
            TaskFormat(openspec.LOCATION_PATTERN, partial(openspec.read_task, roles=roles)),
            TaskFormat(kiro.LOCATION_PATTERN, partial(kiro.read_task, roles=roles)),
            TaskFormat(spec_kit.LOCATION_PATTERN, partial(spec_kit.read_task, roles=roles)),
            TaskFormat(ai_spec.LOCATION_PATTERN, ai_spec.read_task),
            TaskFormat(backlog.LOCATION_PATTERN, backlog.read_task),
            TaskFormat(prose.LOCATION_PATTERN, prose.read_task),
            # Last, because it accepts any file.
            TaskFormat(native.LOCATION_PATTERN, native.read_task),
        )

    def locate_task(self, path: str) -> str | None:
        """Return the location of the task that `path` belongs to, without reading any file."""
        for task_format in self._formats:
            if location := task_format.match_location(path):
                return None if self.roles.is_test(location) or is_vendored(location) else location
        return None

    def list_locations(self, paths: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.locate_task, paths))))

    def find_modified_tasks(self, changed_paths: Iterable[str]) -> list[str]:
        """Return sorted locations. New output of `gate eval` does not modify a task."""
        paths = (path for path in changed_paths if not path.endswith(_EVAL_OUTPUT_SUFFIXES))
        return sorted(self.list_locations(paths))

    def is_task_file(self, path: str) -> bool:
        """Return whether `path` is part of a task or its tool's metadata. Source code never is."""
        if self.roles.is_source(path):
            return False
        return path.startswith(_TOOL_METADATA_PREFIXES) or bool(self.locate_task(path))

    def read_task(self, files: FileReader, location: str) -> Task | None:
        """Use the formats whose pattern matches `location`, or every format if none does."""
        matching_formats = [
            task_format
            for task_format in self._formats
            if task_format.match_location(location) or task_format.match_location(f"{location}/")
        ]
        for task_format in matching_formats or self._formats:
            if task := task_format.read_task(files, location):
                return task
        return None
