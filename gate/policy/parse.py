"""Parses and validates a policy file."""

import math
import posixpath
from collections.abc import Callable, Collection, Iterable
from copy import replace
from typing import Any

from gate.model.findings import Dimension, Level
from gate.model.policy import (
    DEFAULT_TIMEOUT,
    DEFAULT_WEIGHTS,
    STAGES,
    Command,
    CustomRule,
    ModelReviewConfig,
    Policy,
    PolicyLocation,
    RuleSetting,
    Stage,
    TestEvidenceSettings,
)
from gate.policy.inheritance import PolicyLayer, Settings, merge_layers
from gate.policy.location import resolve_location
from gate.support import documents, schema
from gate.support.cache import calculate_digest
from gate.support.config_files import as_list
from gate.support.errors import GateError, suggest_alternative
from gate.support.limits import check_document_size
from gate.support.patterns import PathPatterns, PathPatternUnion, compile_safe_regex

type _ExtendedReader = Callable[[PolicyLocation], bytes | None]

MAX_EXTENDED_POLICIES = 10

_BOOLEAN_KEYS = {"require_task", "self_waive"}
_BOOLEAN_WORDS = {"yes": True, "on": True, "no": False, "off": False}


def parse_settings(data: bytes, path: str) -> Any:
    """Return the unvalidated settings, or None for a `pyproject.toml` without `[tool.gate]`."""
    if not path.endswith("pyproject.toml"):
        document = documents.parse_document(data, path)
        return {} if document is None else document
    if "gate" not in documents.decode_leniently(data):  # no `[tool.gate]`: ignore syntax errors
        return None
    return documents.get_mapping(documents.parse_document(data, path), "tool").get("gate")


def parse_policy(
    data: bytes,
    path: str,
    rule_ids: Collection[str],
    read_extended: _ExtendedReader = lambda _location: None,
) -> Policy | None:
    """Return the validated policy, or None for a `pyproject.toml` without `[tool.gate]`."""
    if (settings := parse_settings(data, path)) is None:
        return None
    own_layer = _validate_layer(settings, path)
    extended = _load_extended_layers(own_layer, read_extended)
    layers = [own_layer, *extended.values()]
    merged, notices = merge_layers(layers, rule_ids)
    try:
        # Merging keeps one custom rule of each id, so validate each file's own list.
        for layer in layers:
            _require_unique_ids(layer.settings.get("custom_rules", ()), rule_ids)
        return replace(
            _build_policy(merged, rule_ids),
            source=path,
            extended_paths=tuple(location.path for location in extended if not location.repository),
            digest=calculate_digest(*(layer.settings for layer in layers))[:12],
            out_of_scope=PathPatternUnion([_parse_boundary(layer.settings) for layer in layers]),
            notices=tuple(notices),
        )
    except GateError as error:
        raise GateError(f"{' or '.join(layer.source for layer in layers)}: {error}") from error


def _validate_layer(settings: Any, source: str) -> PolicyLayer:
    try:
        check_document_size(settings)
    except ValueError as error:
        raise GateError(f"{source}: {error}") from error
    if isinstance(settings, dict):
        for key in _BOOLEAN_KEYS & settings.keys():
            settings[key] = _BOOLEAN_WORDS.get(str(settings[key]).lower(), settings[key])
    schema.validate(settings, "policy", source)
    return PolicyLayer(source, {key: value for key, value in settings.items() if value is not None})


def _load_extended_layers(
    layer: PolicyLayer, read_extended: _ExtendedReader
) -> dict[PolicyLocation, PolicyLayer]:
    layers: dict[PolicyLocation, PolicyLayer] = {}
    location = None
    while extends := layer.settings.get("extends"):
        try:
            location = resolve_location(extends, location)
            if location in layers or len(layers) == MAX_EXTENDED_POLICIES:
                raise GateError(f"The chain is circular or longer than {MAX_EXTENDED_POLICIES}.")
            data = read_extended(location)
            if data is None or (settings := parse_settings(data, location.path)) is None:
                raise GateError("There is no policy at that path.")
        except GateError as error:
            raise GateError(f"{layer.source}: cannot extend `{extends}`. {error}") from error
        layer = layers[location] = _validate_layer(settings, str(location))
    return layers


def _require_unique_ids(custom_rules: Iterable[Settings], rule_ids: Collection[str]) -> None:
    known_ids = set(rule_ids)
    for rule in custom_rules:
        if rule["id"] in known_ids:
            raise GateError(f"custom_rules: there is already a rule `{rule['id']}`. Rename it.")
        known_ids.add(rule["id"])


def _parse_boundary(settings: Settings) -> PathPatterns:
    return PathPatterns(as_list(settings.get("boundary", {}).get("out_of_scope")))


def _build_policy(settings: Settings, rule_ids: Collection[str]) -> Policy:
    custom_rules = tuple(map(_parse_custom_rule, settings.get("custom_rules", ())))
    known_ids = {*rule_ids, *(rule.id for rule in custom_rules)}
    thresholds = settings.get("thresholds", {})
    weights = settings.get("weights", {})
    for group in ("thresholds", "weights"):
        for name, value in settings.get(group, {}).items():
            if math.isnan(value):
                raise GateError(f"{group}.{name}: expected a number.")
    defaults = Policy()
    policy = Policy(
        toolchain=_parse_toolchain(settings["toolchain"]) if "toolchain" in settings else None,
        rules={
            name: _parse_rule_setting(name, setting, known_ids)
            for name, setting in settings.get("rules", {}).items()
        },
        custom_rules=custom_rules,
        pass_threshold=thresholds.get("pass", defaults.pass_threshold),
        fail_threshold=thresholds.get("fail", defaults.fail_threshold),
        weights={name: weights.get(name, weight) for name, weight in DEFAULT_WEIGHTS.items()},
        borderline=settings.get("borderline", defaults.borderline),
        require_task=settings.get("require_task", False),
        self_waive=settings.get("self_waive", False),
        review=ModelReviewConfig(**settings["review"]) if "review" in settings else None,
        test_evidence=_parse_test_evidence(settings.get("test_evidence", {})),
    )
    if policy.fail_threshold > policy.pass_threshold:
        raise GateError(
            f"thresholds: `fail` ({policy.fail_threshold}) is above `pass` "
            f"({policy.pass_threshold})."
        )
    if not any(policy.weights.values()):
        raise GateError("weights: at least one must be above 0.")
    return policy


def _parse_test_evidence(options: dict[str, Any]) -> TestEvidenceSettings:
    if options.get("mutation") and options.get("coverage") is False:
        raise GateError("test_evidence: `mutation` needs `coverage`.")
    return TestEvidenceSettings(**options)


def _parse_toolchain(stages: dict[str, Any]) -> tuple[Command, ...]:
    return tuple(
        _parse_command(stage, entry) for stage in STAGES for entry in as_list(stages.get(stage))
    )


def _parse_command(stage: Stage, entry: str | dict[str, Any]) -> Command:
    if isinstance(entry, str):
        return Command(stage, entry)
    cwd = posixpath.normpath(entry.get("cwd", "."))
    if cwd.split("/")[0] in ("", ".."):
        raise GateError(f"toolchain.{stage}: `cwd` must be a directory inside the repository.")
    if "run" not in entry and stage in ("setup", "build"):
        raise GateError(f"toolchain.{stage}: `run` is required.")
    return Command(
        stage,
        entry.get("run"),
        cwd,
        paths=PathPatterns(as_list(entry.get("paths"))).entries,
        report=tuple(as_list(entry.get("report"))),
        coverage=tuple(as_list(entry.get("coverage"))),
        timeout=entry.get("timeout", DEFAULT_TIMEOUT),
    )


def _parse_rule_setting(name: str, options: dict[str, Any], known_ids: set[str]) -> RuleSetting:
    if name not in known_ids:
        suggestion = suggest_alternative(str(name), known_ids)
        raise GateError(f"rules: unknown rule `{name}`. {suggestion}")
    level = options.get("level")
    return RuleSetting(
        level="off" if level == "off" else Level(level) if level else None,
        ignore=PathPatterns(as_list(options.get("ignore"))),
    )


def _parse_custom_rule(entry: dict[str, Any]) -> CustomRule:
    if "regex" in entry:
        try:
            compile_safe_regex(entry["regex"])
        except ValueError as error:
            raise GateError(f"custom_rules: the regex of `{entry['id']}`: {error}.") from error
    defaults = CustomRule(entry["id"], entry["message"])
    converted: dict[str, Any] = {
        "paths": PathPatterns(as_list(entry.get("paths"))),
        "level": Level(entry.get("level", defaults.level)),
        "dimension": Dimension(entry.get("dimension", defaults.dimension)),
    }
    return replace(defaults, **entry | converted)
