"""Detects the test command of a CMake project."""

import re
from collections.abc import Iterator

from gate.model.policy import Command
from gate.plugins.project import MAKEFILE_NAMES, Project

_ENABLES_TESTS = r"(?im)^[ \t]*(?:enable_testing\s*\(|include\s*\(\s*CTest\b)"
# The build directory ignores itself, so that it is not part of the next change.
_SCRIPT = (
    "mkdir -p build-gate && echo '*' > build-gate/.gitignore && cmake -B build-gate"
    " && cmake --build build-gate && ctest --test-dir build-gate --output-on-failure"
)


def detect_commands(project: Project) -> Iterator[Command]:
    """A Makefile next to `CMakeLists.txt` takes precedence: it knows the options to configure."""
    has_tests = re.search(_ENABLES_TESTS, project.read_text("CMakeLists.txt"))
    if has_tests and not project.has_any(*MAKEFILE_NAMES):
        yield Command("test", _SCRIPT)
