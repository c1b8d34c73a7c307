"""How an ecosystem separates test code from production code when base and head are compared."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from gate.model.change import FileVersion
from gate.model.outline import Outline


class SettingsKeys(Struct, frozen=True):
    """The dotted keys of a JSON or TOML file that configures both tests and other things."""

    tests: tuple[str, ...]
    dependencies: tuple[str, ...] | None = None
    """None if any edit of the file counts as a dependency change."""
    restore_by_key: bool = False
    """Whether the base's tests get only the base's `tests` keys, rather than its whole file.
    It requires a JSON file and top-level keys."""


class InlineTestContext(Struct, frozen=True):
    get_outline: Callable[[FileVersion | None], Outline | None]
    is_configured: Callable[[str], bool]
    """Return whether the test command, its settings or the tests contain the given word."""


type InlineTestMerger = Callable[
    [FileVersion | None, FileVersion | None, InlineTestContext], str | None
]


class ComparisonSupport(Struct, frozen=True):
    """With the defaults, only `FilePatterns` decides which files belong to the tests."""

    settings_keys: Mapping[str, SettingsKeys] = {}
    """Keyed by the name of the settings file."""
    build_scripts: tuple[str, ...] = ()
    """Regexes for the names of files in which only some lines configure tests."""
    recipe_files: Mapping[str, tuple[str, ...]] = {}
    """The names of the files that define a task runner's tasks, by program name."""
    runner_hooks: tuple[str, ...] = ()
    """Regexes for the names of files that are loaded into, or instead of, the test runner."""
    global_effects: tuple[str, ...] = ()
    """Regexes for the start of a test file's top-level line that can affect other test files."""
    package_files: tuple[str, ...] = ()
    """The names of files whose module is named after their directory."""
    merge_inline_tests: InlineTestMerger = lambda _code, _tests, _context: None
    """Return the first version's production code with the second version's inline tests.
    Return None if that changes nothing, or if the file belongs to another stack."""
