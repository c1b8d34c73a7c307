"""Extracts the author's statements and checks each one. An ambiguous statement is ignored."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gate.analysis.claims.behavior_claims import is_proof_claim, refute_compatibility, refute_proof
from gate.analysis.claims.change_claims import ChangeClaimChecker
from gate.analysis.claims.content_claims import ContentClaimChecker
from gate.analysis.claims.run_claims import RunClaimChecker
from gate.analysis.context import AnalysisContext
from gate.analysis.criteria.builtin_criteria import BuiltinCriteria
from gate.model.facts.references import ApiBreak
from gate.model.facts.task import ClaimSource, Contradiction, RefutedClaim
from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.labels import classify_informal_label

_MAX_SENTENCE_LENGTH = 400

_CLAIM_KEYWORD = (
    r"(?i)test|pass|clean|green|succe|error|chang|touch|modif|updat|edit|测试|テスト|`|add|migration"
    r"|compatib|breaking| now "
)
"""Every claim contains one of these, so most texts need no parsing."""
_REQUIREMENT_FIELDS = ("criteria", "goal", "in_scope", "out_of_scope", "requirements", "actual")
_FUTURE_WORK_TITLE = r"(?i)before|to ?do|next|follow|how to|steps|expect|sure|check ?list"
_CHANGED_FILES_TITLE = r"(?i)\W*(?:files (?:changed|modified)|(?:changed|modified) files)\W*"
_HEDGE = (
    r"(?i)\b(?:should|would|will|must|may|might|if|once|until|unless|when|whether|before|except|"
    r"previously|earlier|was|ensure|sure|verify|todo|later|follow-?up|upstream|other|pre-?existing|"
    r"but|fail\w*|on (?:main|master))\b(?<! 0 failed)|#\d|\?|[\"“]"
    r"|\b(?:where|as) (?:needed|necessary|applicable|appropriate)|\bn/a\b|\bseparate"
)

# A claim's sentence is its fingerprint key, so these strings must not change.
_FEEDBACK_SENTENCES = {"test": "Tests pass.", "lint": "Lint passes."}
_CHANGED_FILE_PREFIX = "Changed "
_BREAKING_CHANGES_PREFIX = "Breaking changes: "


def claims_proof(description: str) -> bool:
    """Return whether `description` has a claim that only a run on the base's code can check."""
    return "fail" in description.lower() and any(
        map(is_proof_claim, _extract_sentences(description))
    )


def find_refuted_claims(
    context: AnalysisContext,
    builtin_criteria: BuiltinCriteria,
    api_breaks: Sequence[ApiBreak],
    handoffs: Iterable[tuple[str, str]],
) -> Iterator[RefutedClaim]:
    """`handoffs` has the path and the added text of each changed handoff."""
    run_checker = RunClaimChecker(context, builtin_criteria)
    checker = _TextChecker(context, run_checker, api_breaks)
    yield from checker.check_text(context.description, ClaimSource.DESCRIPTION)
    for subtask in context.task.subtasks if context.task else ():
        for stage in subtask.claimed_stages:
            if failure := run_checker.refute_stage_passes(stage):
                sentence = _FEEDBACK_SENTENCES[stage]
                yield RefutedClaim(ClaimSource.SUBTASK_FEEDBACK, sentence, failure)
    for path, text in handoffs:
        yield from checker.check_text(text, ClaimSource.HANDOFF, path)


class _TextChecker:
    def __init__(
        self, context: AnalysisContext, run_checker: RunClaimChecker, api_breaks: Sequence[ApiBreak]
    ) -> None:
        self._context = context
        self._api_breaks = api_breaks
        self._run_checker = run_checker
        self._change_checker = ChangeClaimChecker(context)
        self._content_checker = ContentClaimChecker(context)

    def check_text(
        self, text: str, source: ClaimSource, path: str | None = None
    ) -> list[RefutedClaim]:
        """Return the first refuted claim for each distinct contradiction."""
        claims: dict[Contradiction, RefutedClaim] = {}
        for sentence in dict.fromkeys(_extract_sentences(text)):
            for contradiction in self._find_contradictions(sentence):
                claim = RefutedClaim(source, sentence, contradiction, path)
                claims.setdefault(contradiction, claim)
        return list(claims.values())

    def _find_contradictions(self, sentence: str) -> list[Contradiction]:
        if is_proof_claim(sentence):
            return list(refute_proof(self._context))
        if compile_regex(_HEDGE).search(markdown.remove_code_spans(sentence)):
            return []
        contradictions = [
            *self._change_checker.find_contradictions(sentence),
            *self._run_checker.find_contradictions(sentence),
        ]
        # "Updated README.md" is a claim about both a path and a document, and is reported once.
        return contradictions or [
            *self._content_checker.find_contradictions(sentence),
            *refute_compatibility(sentence, self._api_breaks),
        ]


def _extract_sentences(text: str) -> Iterator[str]:
    """Yield the sentences of the Markdown `text` that describe the current state of the change."""
    if not text or not compile_regex(_CLAIM_KEYWORD).search(text):
        return
    text = re.sub(r"~~[^~\n]*~~", "", markdown.remove_quoted_text(text))
    in_ignored_section = in_file_list = in_breaking_changes = False
    for block in markdown.parse_markdown(text):
        plain_text = markdown.to_plain_text(block.text)
        if block.kind == "heading" or (block.kind == "text" and plain_text.endswith(":")):
            field = classify_informal_label(plain_text)
            is_future_work = bool(compile_regex(_FUTURE_WORK_TITLE).search(plain_text))
            in_ignored_section = is_future_work or field in _REQUIREMENT_FIELDS
            in_file_list = bool(compile_regex(_CHANGED_FILES_TITLE).fullmatch(plain_text))
            in_breaking_changes = bool(re.fullmatch(r"(?i)\W*breaking changes?\W*", plain_text))
        elif in_breaking_changes and block.checkbox != "":
            yield (_BREAKING_CHANGES_PREFIX + plain_text)[:_MAX_SENTENCE_LENGTH]
        elif in_file_list and block.kind == "item" and block.level == 1:
            yield (_CHANGED_FILE_PREFIX + plain_text)[:_MAX_SENTENCE_LENGTH]

        is_asserted = block.is_checked or (block.checkbox is None and not in_ignored_section)
        if block.kind in ("text", "item") and is_asserted:
            sentences = markdown.split_sentences(block.text)
            yield from (text for text in sentences if len(text) <= _MAX_SENTENCE_LENGTH)
