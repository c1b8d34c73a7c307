"""Finds the checks that no longer run, or run less strictly. Moved checks are not reported."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from gate.model.facts.settings import (
    Bypass,
    CheckCommand,
    CheckPurpose,
    CommandChangeKind,
    LoosenedCommand,
    LoosenedSetting,
)
from gate.model.tree import FileTree
from gate.plugins.settings import SettingsCatalog

type CommandsByPath = Mapping[str, list[CheckCommand]]

_MAX_SUCCESSOR_CANDIDATES = 50
_MAX_LISTED_PATHS = 5


class Loosening(NamedTuple):
    check: LoosenedCommand | LoosenedSetting
    search_terms: tuple[str, ...] = ()
    """Text that locates the line, the most specific first."""
    removed_option: str = ""
    """If another file adds this option, it has moved and nothing is loosened."""


def compare_commands(
    catalog: SettingsCatalog,
    before: CommandsByPath,
    after: CommandsByPath,
    runs_elsewhere: Callable[[str, str], bool],
) -> Iterator[Loosening]:
    """`runs_elsewhere(path, tool)` returns whether another file runs a tool removed from `path`."""
    added_by_tool = defaultdict(list)
    added_purposes = set()
    for path, command in _subtract_commands(after, before):
        added_by_tool[command.tool].append((path, command))
        added_purposes.add(command.purpose)
    enforced_tools = {c.tool for commands in after.values() for c in commands if not c.bypasses}

    predecessors = defaultdict(list)
    for path, old in _subtract_commands(before, after):
        if old.bypasses:
            continue
        if candidates := added_by_tool[old.tool][:_MAX_SUCCESSOR_CANDIDATES]:
            predecessors[max(candidates, key=partial(_rank_successor, path, old))].append(old)
            continue
        tool = catalog.tools.get(old.tool)
        is_wrapper = tool is None or old.purpose is CheckPurpose.UNKNOWN
        if not (
            enforced_tools & {old.tool, tool.superseded_by if tool else None}
            or added_purposes & {old.purpose, CheckPurpose.UNKNOWN}
            or (added_purposes and is_wrapper)
            or runs_elsewhere(path, old.tool)
        ):
            yield Loosening(LoosenedCommand(CommandChangeKind.REMOVED, path, old))
    for (path, new), old_commands in predecessors.items():
        # Only one of them was edited into `new`. The others can still have lost a strict option.
        nearest = max(old_commands, key=partial(_measure_similarity, new))
        for old in old_commands:
            loosenings = compare_options(old, new, path)
            yield from (entry for entry in loosenings if old is nearest or entry.removed_option)


def compare_test_paths(
    before: CommandsByPath, after: CommandsByPath, head: FileTree
) -> Iterator[Loosening]:
    """Find the test runners that still run, but on fewer paths."""
    paths_by_tool: dict[str, set[str]] = defaultdict(set)
    for commands in after.values():
        for command in commands:
            paths_by_tool[command.tool] |= command.test_paths or {""}
    for path, old in _subtract_commands(before, after):
        new_paths = tuple(sorted(paths_by_tool[old.tool]))
        if not new_paths or "" in new_paths or old.bypasses:
            continue
        if old.test_paths:
            is_narrowed = any(
                not any(f"{old_path}/".startswith(f"{new_path}/") for new_path in new_paths)
                and (old_path in head.paths or head.list_files(old_path))
                for old_path in old.test_paths
            )
        else:
            is_narrowed = all("/" in new_path for new_path in new_paths)
        if is_narrowed:
            kind = CommandChangeKind.TEST_PATHS_NARROWED
            check = LoosenedCommand(kind, path, old, details=new_paths[:_MAX_LISTED_PATHS])
            yield Loosening(check, new_paths)


def compare_options(old: CheckCommand, new: CheckCommand, path: str) -> Iterator[Loosening]:
    create_check = partial(LoosenedCommand, path=path, old=old, new=new)
    added_options = map(Bypass, new.lenient_options - old.lenient_options)
    if bypasses := sorted(new.bypasses.union(added_options), key=lambda bypass: bypass.text):
        check = create_check(CommandChangeKind.BYPASS_ADDED, added_bypasses=tuple(bypasses))
        values = (bypass.text.rpartition("=")[2] for bypass in bypasses)
        yield Loosening(check, (*values, new.text))
    for option in sorted(old.strict_options - new.strict_options):
        check = create_check(CommandChangeKind.STRICT_OPTION_REMOVED, details=(option,))
        yield Loosening(check, (new.text,), option)
    if new.min_coverage < old.min_coverage:
        limits = (f"{old.min_coverage:g}", f"{new.min_coverage:g}")
        check = create_check(CommandChangeKind.MIN_COVERAGE_LOWERED, details=limits)
        removed_option = "" if new.min_coverage else f"fail-under {limits[0]}"
        yield Loosening(check, ("fail-under", new.text), removed_option)


def _subtract_commands(
    left: CommandsByPath, right: CommandsByPath
) -> Iterator[tuple[str, CheckCommand]]:
    """Yield the commands in `left` that the same file in `right` does not have."""
    for path, commands in left.items():
        shared = set(right.get(path, ()))
        yield from ((path, command) for command in dict.fromkeys(commands) if command not in shared)


def _rank_successor(
    old_path: str, old: CheckCommand, candidate: tuple[str, CheckCommand]
) -> tuple[bool, bool, float]:
    """Prefer a command in the same file, then an equally strict one, then a similar one."""
    new_path, new = candidate
    is_equally_strict = not any(compare_options(old, new, new_path))
    return new_path == old_path, is_equally_strict, _measure_similarity(old, new)


def _measure_similarity(command: CheckCommand, other: CheckCommand) -> float:
    words, other_words = set(command.text.split()), set(other.text.split())
    return len(words & other_words) / len(words | other_words)
