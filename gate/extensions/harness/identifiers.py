"""Matches the identifiers that criteria mention against the added lines of a change."""

import re
from collections.abc import Iterable

from gate.analysis.context import AnalysisContext
from gate.analysis.declarations.comments import read_without_comments
from gate.model.facts.task import CriterionAssessment
from gate.model.task import Criterion

_WORD = r"(?a)\w+"
_CODE_SPAN_CALL_OR_WORD = r"(?a)`([^`]*)`|(\w+)\(\)|(\w+)"
_CAMEL_OR_SNAKE_CASE = r"[a-z][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]"


def find_plausible_criteria(
    context: AnalysisContext, assessments: Iterable[CriterionAssessment]
) -> list[Criterion]:
    """List the unverified criteria that mention identifiers, all of which the change adds."""
    mentions = [
        (assessment.criterion, _extract_identifiers(assessment.criterion.description))
        for assessment in assessments
        if assessment.status == "unverified"
    ]
    missing = _subtract_added_words(context, {name for _, names in mentions for name in names})
    return [criterion for criterion, names in mentions if names and not names & missing]


def _extract_identifiers(description: str) -> set[str]:
    """Return the words that are in backticks, are called, or are in camel or snake case."""
    identifiers = set()
    for code_span, callee, word in re.findall(_CODE_SPAN_CALL_OR_WORD, description):
        identifiers.update(re.findall(_WORD, code_span or callee))
        if re.search(_CAMEL_OR_SNAKE_CASE, word):
            identifiers.add(word)
    return {identifier for identifier in identifiers if not identifier.isdigit()}


def _subtract_added_words(context: AnalysisContext, identifiers: set[str]) -> set[str]:
    """Return the `identifiers` that are in no added line of application code outside comments."""
    finders = [ecosystem.declaration_finder for ecosystem in context.registry.ecosystems]
    schema_extensions = tuple(e for finder in finders for e in finder.schema_extensions)
    missing = set(identifiers)
    for file in context.change.files:
        is_code = context.roles.is_source(file.path) or file.path.endswith(schema_extensions)
        if not (missing and is_code and context.roles.is_application_code(file.path)):
            continue
        # Removing comments needs a parse, so first check whether the file can match at all.
        if missing & _extract_words(file.get_added_lines().values()):
            lines = enumerate(read_without_comments(context, file.path).split("\n"), 1)
            missing -= _extract_words(line for n, line in lines if n in file.added_line_numbers)
    return missing


def _extract_words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(_WORD, "\n".join(lines)))
