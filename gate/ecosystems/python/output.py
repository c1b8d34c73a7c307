"""The messages of Python's tools, and their names in JUnit reports."""

from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import JUnitClass, OutputDialect, TestContainer

_MAX_MODULE_DEPTH = 20


def _resolve_junit_class(junit_class: JUnitClass, paths: PathResolver) -> TestContainer | None:
    """Split `package.module.Class` into the module's file and its classes."""
    name, file, *_ = junit_class
    if "$" in name:
        return None
    parts = name.split(".")
    for end in range(min(len(parts), _MAX_MODULE_DEPTH), 0, -1):
        if not paths.find_by_name(f"{parts[end - 1]}.py"):
            continue
        if path := paths.resolve("/".join(parts[:end]) + ".py"):
            # For an inherited test, `file` is the module of the base class.
            is_consistent = not file or file.endswith(".py")
            return TestContainer(path, path, tuple(parts[end:])) if is_consistent else None
    return None


OUTPUT_DIALECT = OutputDialect(
    missing_tool_patterns=(
        r"\S*python[\d.]*: No module named ([\w-]+)",
        r"error: Failed to spawn: `?([^`]+)`?",  # uv
        r"Command not found: (\S+)",  # Poetry
    ),
    # mypy omits the line for an error in a whole file.
    diagnostic_patterns=(r"(?P<path>[^\s:]+\.pyi?)(?P<line>): (?P<text>error: .*)",),
    temporary_directory_patterns=(r"pytest-of-[^/\s]+/pytest-\d+(?:/popen-gw\d+)?",),
    dependency_directories=("site-packages", "dist-packages"),
    junit_file_extensions=("py",),
    resolve_junit_class=_resolve_junit_class,
)
