"""Checks the setup of the experiment: its inputs, its arms, and the cases that it must cover."""

from collections import Counter
from collections.abc import Iterable, Iterator

from gate.extensions.promotion.bundle import COMPARISONS, Arm, Bundle
from gate.extensions.promotion.fields import Field, check_unique, quote_json

_INPUT_ROLES = ("baseline_source", "candidate_source", "case_set", "gate0", "rubric")
_ROLES_BY_ARM = {
    Arm.NATIVE: ("common_guardrails", "native_creator"),
    Arm.ABLATION: ("common_guardrails", "portable_core"),
    Arm.CANDIDATE: ("candidate_full",),
    Arm.OLD: ("baseline_full",),
}
_REPEATABLE_ROLE = "portable_core"
_ARM_AND_ROLE_BY_SOURCE = {
    "candidate_source": (Arm.CANDIDATE, "candidate_full"),
    "baseline_source": (Arm.OLD, "baseline_full"),
}
_COVERAGE_LISTS_BY_KIND = {"cases": "behavior_case_ids", "route_queries": "route_query_ids"}
_V1_CASE_COUNT = 8


def check_required_inputs(bundle: Bundle) -> Iterator[str]:
    yield from _check_exactly_once(bundle.manifest["inputs"], "role", _INPUT_ROLES)


def check_required_arms(bundle: Bundle) -> Iterator[str]:
    yield from _check_exactly_once(bundle.manifest["arms"], "id", Arm)


def check_arm_roles(bundle: Bundle) -> Iterator[str]:
    for arm in (arm for arm in bundle.manifest["arms"] if arm["id"].is_valid):
        expected_roles = _ROLES_BY_ARM[arm["id"].value]
        yield from _check_exactly_once(arm["assembly"], "role", expected_roles)
        for role in (item["role"] for item in arm["assembly"]):
            if role.is_valid and role.value not in expected_roles:
                yield role.format_issue(
                    f"{role.quoted} has no place in {arm['id'].value}, "
                    f"which holds only {' and '.join(expected_roles)}."
                )


def check_arm_sources(bundle: Bundle) -> Iterator[str]:
    for input_role, (arm, role) in _ARM_AND_ROLE_BY_SOURCE.items():
        source, loaded = bundle.get_input(input_role), bundle.get_assembly_item(arm, role)
        if source["sha256"].value != loaded["sha256"].value:
            yield loaded["sha256"].format_issue(
                f"{loaded['path'].quoted} differs from the {input_role}, {source['path'].quoted}. "
                "The arm must load exactly that source."
            )


def check_unique_case_ids(bundle: Bundle) -> Iterator[str]:
    for kind in _COVERAGE_LISTS_BY_KIND:
        yield from check_unique(item["id"] for item in bundle.case_set[kind].list_items())


def check_v1_case_count(bundle: Bundle) -> Iterator[str]:
    cases = bundle.case_set["cases"]
    if bundle.is_v1 and (count := len(cases.value)) > _V1_CASE_COUNT:
        yield cases.format_issue(f"v1 takes exactly {_V1_CASE_COUNT} cases, not {count}. Use v2.")


def check_unique_coverage(bundle: Bundle) -> Iterator[str]:
    for name in (*_COVERAGE_LISTS_BY_KIND.values(), *(name for name, _ in COMPARISONS.values())):
        yield from check_unique(bundle.manifest["coverage"][name].list_items())


def check_coverage_matches_cases(bundle: Bundle) -> Iterator[str]:
    coverage = bundle.manifest["coverage"]
    for kind, name in _COVERAGE_LISTS_BY_KIND.items():
        yield from check_known_ids(bundle, kind, coverage[name])
        for case_id in bundle.get_case_ids(kind) - bundle.get_covered_ids(name):
            message = f"add {quote_json(case_id)}, which is in the case set."
            yield coverage[name].format_issue(message)
    for name, _ in COMPARISONS.values():
        yield from check_known_ids(bundle, "cases", coverage[name])


def check_known_ids(bundle: Bundle, kind: str, id_fields: Iterable[Field]) -> Iterator[str]:
    known_ids, case_set_path = bundle.get_case_ids(kind), bundle.case_set.file_path
    for field in id_fields:
        if field.is_valid and field.value not in known_ids:
            yield field.format_issue(f"{field.quoted} is not among the {kind} of {case_set_path}.")


def _check_exactly_once(items: Field, key: str, expected_values: Iterable[str]) -> Iterator[str]:
    counts = Counter(item[key].value for item in items if item[key].is_valid)
    for value in expected_values:
        if not counts[value]:
            yield items.format_issue(f"no item has the {key} `{value}`. Add one.")
        elif counts[value] > 1 and value != _REPEATABLE_ROLE:
            yield items.format_issue(f"{counts[value]} items have the {key} `{value}`. Keep one.")


CHECKS = (
    check_required_inputs,
    check_required_arms,
    check_arm_roles,
    check_arm_sources,
    check_unique_case_ids,
    check_v1_case_count,
    check_unique_coverage,
    check_coverage_matches_cases,
)
