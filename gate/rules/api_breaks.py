"""Reports changes that break the users of a library or a service."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.references import ApiBreakKind as Kind
from gate.model.findings import Dimension, Finding, Level, ParseDepth, Rule

API_BREAK = Rule(
    id="api-break",
    noun="breaking change",
    dimension=Dimension.SCOPE,
    level=Level.WARN,
    points=1,
    max_points=3,
    required_depth=ParseDepth.FILE,
    summary="A public name, parameter or route is removed, renamed or made required.",
    details=(
        "Names count only in a library, by [each language's notion of "
        "public](languages.md#public-api). Routes count in any project. Not reported: a "
        "definition that moves within its namespace or is re-exported, a method that may still be "
        "inherited, a change of type, and a renamed parameter that callers cannot name. In a "
        "`refactor` task, it requires review."
    ),
    remedy="Keep the old form working, for example as a deprecated alias, or announce the break.",
)
RULES = (API_BREAK,)

_MESSAGES = {
    Kind.NAME_REMOVED: "`{name}` is no longer in the public API.",
    Kind.MODULE_REMOVED: "The public module `{name}` is removed.",
    Kind.MODULE_MOVED: "The public module `{name}` moves to `{new_name}`.",
    Kind.ROUTE_REMOVED: "The route `{name}` is no longer served.",
    Kind.PARAMETER_REMOVED: "The public `{name}` no longer takes {parameter}.",
    Kind.PARAMETER_RENAMED: "The public `{name}` renames {parameter} to `{new_name}`.",
    Kind.PARAMETER_MOVED: "The public `{name}` no longer takes {parameter} at the same position.",
    Kind.PARAMETER_REQUIRED: "The public `{name}` now requires {parameter}.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    for change in facts.api_breaks:
        parameter = f"the parameter `{change.parameter}`" if change.parameter else "a parameter"
        path, line, line_text = change.location
        yield API_BREAK.create_finding(
            _MESSAGES[change.kind].format(
                name=change.name, parameter=parameter, new_name=change.new_name
            ),
            path=path,
            line=line,
            evidence=line_text or change.name,
            fingerprint_key=f"{change.kind} {change.name} {change.parameter}",
        )
