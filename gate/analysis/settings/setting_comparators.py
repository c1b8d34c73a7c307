"""Decides, for each kind of setting, whether a change makes it less strict."""

import re
from collections.abc import Callable
from copy import replace

from gate.analysis.settings.setting_change import SettingChange
from gate.model.facts.settings import SettingKind
from gate.model.roles import is_doc, is_example, is_sample
from gate.support.errors import GateError
from gate.support.patterns import PathPatterns

type _Details = list[str] | None
"""The `LoosenedSetting.details`, or None if the setting is not loosened."""

_SEVERITY_RANKS = {
    **dict.fromkeys(("off", "0", "allow", "none", "false"), 0),
    **dict.fromkeys(("warn", "1", "warning", "basic"), 1),
    **dict.fromkeys(("error", "2", "deny", "forbid", "true", "standard"), 2),
    "strict": 3,
}
_UNEXECUTABLE_LINE = (
    r"pragma|TYPE_CHECKING|__name__|__main__|NotImplemented|AssertionError|abstract|overload"
    r"|Protocol|__repr__|assert_never|assert False|if (?:0|False):|(?i:debug)|\bpass\b|\\\.\\\."
)
"""The customary coverage exclusions, which match code that no test is meant to run."""


def _compare_strict_flag(setting: SettingChange) -> _Details:
    # `strict` implies the narrower flags, which can then be omitted.
    section, _, name = setting.key.rpartition(".")
    synonym = "_".join(reversed(name.split("_")))  # pytest renamed `xfail_strict` to `strict_xfail`
    implying_values = (setting.directory.new.get(f"{section}.{n}", ()) for n in ("strict", synonym))
    is_implied = not setting.new_values and (
        any("true" in values for values in implying_values) or setting.adopts_preset
    )
    return [] if "true" in setting.removed_values and not is_implied else None


def _compare_default_on_flag(setting: SettingChange) -> _Details:
    is_strict_mode_exception = not setting.old_values and setting.enables_strict_mode
    is_disabled = not {"false", "off"}.isdisjoint(setting.added_values)
    return [] if is_disabled and not is_strict_mode_exception else None


def _compare_lenient_flag(setting: SettingChange) -> _Details:
    return [] if "true" in setting.added_values else None


def _compare_minimum(setting: SettingChange) -> _Details:
    new_numbers = _parse_numbers(setting.new_values)
    old, new = min(_parse_numbers(setting.old_values), default=0), min(new_numbers, default=0)
    is_computed = setting.new_values and not new_numbers
    return [f"{old:g}", f"{new:g}"] if new < old and not is_computed else None


def _compare_maximum(setting: SettingChange) -> _Details:
    old = max(_parse_numbers(setting.old_values), default=0)
    new = max(_parse_numbers(setting.new_values), default=0)
    return [f"{old:g}", f"{new:g}"] if new > old else None


def _compare_severity(setting: SettingChange) -> _Details:
    old_ranks = [_SEVERITY_RANKS[value] for value in setting.old_values if value in _SEVERITY_RANKS]
    new_levels = [value for value in setting.new_values if value in _SEVERITY_RANKS]
    if not new_levels or (not old_ranks and setting.adopts_preset):
        return None
    lowest = min(new_levels, key=_SEVERITY_RANKS.__getitem__)
    # A rule that was not listed had its preset's level, which is assumed to be a warning.
    old_rank = min(old_ranks, default=_SEVERITY_RANKS["warn"])
    return [lowest] if _SEVERITY_RANKS[lowest] < old_rank else None


def _compare_enabled_rules(setting: SettingChange) -> _Details:
    traits = setting.traits
    selectors = {*setting.collect_enabled_rules(setting.directory.new), *traits.retired_rules}
    if not setting.new_values:
        selectors.update(traits.defaults.get(setting.key, ()))
    disabled_rules = [
        rule
        for rule in setting.removed_values
        if not _is_selected(rule, selectors)
        and (not traits.significant_rules or rule in traits.significant_rules)
    ]
    return disabled_rules if disabled_rules and not setting.adopts_preset else None


def _compare_ignored_rules(setting: SettingChange) -> _Details:
    directory = setting.directory
    if setting.file_pattern and not _may_match_any(setting.file_pattern, directory.existing_files):
        return None
    if setting.adopts_preset or setting.enables_strict_mode:
        return None
    keys = (f"{setting.tool}.ignore", f"{setting.tool}.extend_ignore")
    already_ignored = {rule for key in keys for rule in directory.old.get(key, ())}
    if not setting.old_values:
        already_ignored.update(setting.traits.defaults.get(setting.key, ()))
    old_selectors = setting.collect_enabled_rules(directory.old)
    added_selectors = setting.collect_enabled_rules(directory.new) - old_selectors
    return [
        rule
        for rule in setting.added_values
        if rule not in already_ignored and not _is_selected(rule, added_selectors)
    ] or None


def _compare_excluded_files(setting: SettingChange) -> _Details:
    if setting.adopts_preset:
        return None
    roles = setting.directory.change.roles
    production_files = [
        path
        for path in filter(roles.is_source, setting.directory.existing_files)
        if not (roles.is_test(path) or is_doc(path) or is_sample(path) or is_example(path))
    ]
    return _find_new_exclusions(setting, production_files)


def _compare_included_files(setting: SettingChange) -> _Details:
    old_values, new_values = (
        [pattern[1:] for pattern in patterns if pattern.startswith("!")]
        for patterns in (setting.old_values, setting.new_values)
    )
    return _compare_excluded_files(replace(setting, old_values=old_values, new_values=new_values))


def _compare_excluded_lines(setting: SettingChange) -> _Details:
    # Moving a pattern between `exclude_lines` and `exclude_also` changes nothing.
    old_patterns = {value for values in setting.directory.old.values() for value in values}
    added_patterns = (value for value in setting.added_values if value not in old_patterns)
    return [value for value in added_patterns if not re.search(_UNEXECUTABLE_LINE, value)] or None


def _compare_excluded_tests(setting: SettingChange) -> _Details:
    return _find_new_exclusions(setting, setting.list_tests())


def _compare_included_tests(setting: SettingChange) -> _Details:
    has_extglob = any("(" in pattern for pattern in setting.old_values + setting.new_values)
    if not setting.new_values or has_extglob:
        return None
    try:
        old, new = (
            PathPatterns(pattern.removeprefix("<rootDir>") for pattern in patterns)
            for patterns in (setting.old_values or ["*"], setting.new_values)
        )
    except GateError:
        return None
    return [path for path in setting.list_tests() if path in old and path not in new] or None


COMPARATORS: dict[SettingKind, Callable[[SettingChange], _Details]] = {
    SettingKind.STRICT_FLAG: _compare_strict_flag,
    SettingKind.DEFAULT_ON_FLAG: _compare_default_on_flag,
    SettingKind.LENIENT_FLAG: _compare_lenient_flag,
    SettingKind.MINIMUM: _compare_minimum,
    SettingKind.MAXIMUM: _compare_maximum,
    SettingKind.SEVERITY: _compare_severity,
    SettingKind.ENABLED_RULES: _compare_enabled_rules,
    SettingKind.IGNORED_RULES: _compare_ignored_rules,
    SettingKind.EXCLUDED_FILES: _compare_excluded_files,
    SettingKind.INCLUDED_FILES: _compare_included_files,
    SettingKind.EXCLUDED_LINES: _compare_excluded_lines,
    SettingKind.EXCLUDED_TESTS: _compare_excluded_tests,
    SettingKind.INCLUDED_TESTS: _compare_included_tests,
}


def _find_new_exclusions(setting: SettingChange, paths: list[str]) -> _Details:
    """List the added patterns that exclude one of `paths` that was not already excluded."""
    checked_paths = [
        path
        for path in paths
        if not any(_may_match_any(pattern, [path]) for pattern in setting.old_values)
    ]
    return [p for p in setting.added_values if _may_match_any(p, checked_paths)] or None


def _is_selected(rule: str, selectors: set[str]) -> bool:
    """The selector `E` selects `E501`, but not `ERA001`."""
    return any(
        selector in ("ALL", rule) or (rule.startswith(selector) and rule[len(selector) :].isdigit())
        for selector in selectors
    )


def _may_match_any(pattern: str, paths: list[str]) -> bool:
    """Compare only the words of `pattern`, since it can be a glob or a regex."""
    if re.match(r"(?:\*\*/)?\.\w", pattern) or pattern.startswith("!"):
        return False
    literal_text = re.sub(r"<rootDir>|\{[^{}]*\}|\([^()]*\)|\[[^][]*\]|\.class$", "", pattern)
    words = _split_words(literal_text)
    # The substring test is a fast prefilter.
    return any(
        all(word in path for word in words) and words <= _split_words(path) for path in paths
    )


def _split_words(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z0-9]+", text))


def _parse_numbers(values: list[str]) -> list[float]:
    return [float(value.rstrip("%")) for value in values if re.fullmatch(r"\d+(\.\d+)?%?", value)]
