"""Merges a policy with the shared policies that it extends."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from gate.model.findings import Dimension
from gate.support.errors import GateError, suggest_alternative
from gate.support.formatting import format_list
from gate.support.schema import load_schema

type Settings = dict[str, Any]
type _Key = tuple[str, ...]
"""The path of a value that is overridden as a whole, such as `("toolchain", "test")`."""

_INHERITANCE_KEYS = ("extends", "locked")


class PolicyLayer(NamedTuple):
    source: str
    settings: Settings
    """Valid against the policy's schema."""


def merge_layers(
    layers: Sequence[PolicyLayer], rule_ids: Collection[str]
) -> tuple[Settings, list[str]]:
    """Apply each layer over the one that it extends, which follows it.

    Also return notices about ignored settings. The result has no `boundary`, because each
    layer's patterns are matched separately.
    """
    values: dict[_Key, Any] = {}
    lock_sources: dict[_Key, str] = {}
    notices = []
    for source, settings in reversed(layers):
        ignored_keys = defaultdict(list)
        for key, value in _flatten_settings(settings):
            lock = next((lock for lock in lock_sources if key[: len(lock)] == lock), None)
            if lock is None:
                values[key] = value
            elif values.get(key) != value:
                ignored_keys[lock_sources[lock]].append(f"`{'.'.join(key)}`")
        notices += [
            f"`{source}` cannot override {format_list(keys)}: locked by `{lock_source}`."
            for lock_source, keys in ignored_keys.items()
        ]
        lockable_keys = _list_lockable_keys([*rule_ids, *_list_custom_ids(values)])
        for name in settings.get("locked", ()):
            if name not in lockable_keys:
                suggestion = suggest_alternative(name, lockable_keys)
                raise GateError(f"{source}: locked: unknown key `{name}`. {suggestion}")
            for key in _expand_lock(tuple(name.split(".")), values):
                lock_sources.setdefault(key, source)
    return _nest_values(values), notices


def _flatten_settings(settings: Settings) -> Iterator[tuple[_Key, Any]]:
    for name, value in settings.items():
        if name in (*_INHERITANCE_KEYS, "boundary"):
            continue
        if name == "custom_rules":
            yield from (((name, rule["id"]), rule) for rule in value)
        elif name == "rules":
            for rule_id, setting in value.items():
                options = {"level": setting} if isinstance(setting, str) else setting
                yield from _flatten_mapping((name, str(rule_id)), options)
        elif name != "review" and isinstance(value, dict):
            yield from _flatten_mapping((name,), value)
        else:
            yield (name,), value


def _flatten_mapping(prefix: _Key, mapping: Settings) -> list[tuple[_Key, Any]]:
    """An empty mapping is kept, because `toolchain: {}` differs from no `toolchain`."""
    return [((*prefix, key), value) for key, value in mapping.items()] or [(prefix, {})]


def _nest_values(values: dict[_Key, Any]) -> Settings:
    settings: Settings = {}
    for (*parents, name), value in values.items():
        mapping = settings
        for parent in parents:
            mapping = mapping.setdefault(parent, {})
        mapping.setdefault(name, value)  # an empty mapping does not erase the shared entries
    return settings | {"custom_rules": list(settings.get("custom_rules", {}).values())}


def _list_lockable_keys(rule_ids: Sequence[str]) -> list[str]:
    children = {
        name: list(definition.get("properties", ()))
        for name, definition in load_schema("policy")["properties"].items()
        if name not in _INHERITANCE_KEYS
    }
    rule_keys = [rule_id + suffix for rule_id in rule_ids for suffix in ("", ".level", ".ignore")]
    children |= {"rules": rule_keys, "weights": list(Dimension), "review": []}
    return [*children, *(f"{name}.{key}" for name, keys in children.items() for key in keys)]


def _list_custom_ids(values: dict[_Key, Any]) -> list[str]:
    return [key[1] for key in values if key[0] == "custom_rules"]


def _expand_lock(lock: _Key, values: dict[_Key, Any]) -> list[_Key]:
    """Also lock the keys through which a policy could disable the locked setting."""
    custom_ids = _list_custom_ids(values)
    match lock:
        case ("toolchain", _) if not any(key[0] == "toolchain" for key in values):
            return [("toolchain",)]  # any stage would turn off the detection of the others
        case ("test_evidence", "mutation") if values.get(lock, True):
            return [lock, ("test_evidence", "coverage")]
        case ("require_task",):
            return [lock, ("rules", "task-missing")]
        case ("boundary", *_):
            return [("rules", "out-of-scope")]
        case ("custom_rules",):
            return [(name, id_) for name in ("custom_rules", "rules") for id_ in custom_ids]
        case ("rules", *keys):
            return [lock, *(("custom_rules", id_) for id_ in custom_ids if keys[:1] in ([], [id_]))]
    return [lock]
