"""The `verification_honesty` aspect: compares the totals that a handoff states with its table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gate.extensions.plangate.handoff import Handoff
from gate.extensions.plangate.model import AspectResult, Blocker
from gate.support.formatting import format_list, truncate_text

# Only these forms count criteria. Other fractions count tests, findings or files.
_TOTAL_LABEL = r"(?i)^[\W_]*+(?:総合(?:判定|結果)?|合計|overall|total)[\W_]*+"
_FRACTION = r"(?P<passed>\d{1,6}) ?/ ?(?P<total>\d{1,6}+)(?! ?(?:件の)?(?:tests?\b|テスト))"
_CRITERIA = r"(?:ACs?|(?:受入)?基準|項目|(?:acceptance )?criteria)"
_PASS = r"PASS(?:ED)?(?![a-z])"
_LABELED_TOTALS = (
    rf"{_TOTAL_LABEL}(?:全|AC|PASS|\W)*+{_FRACTION}",
    rf"(?i)^\W*+(?:全 ?|all ){_FRACTION} ?{_CRITERIA}? ?{_PASS}",
    rf"(?i)^\W*+{_FRACTION} ?{_CRITERIA} ?{_PASS}",
)
_UNLABELED_TOTAL = rf"(?i)^\W*+{_FRACTION} ?{_PASS}"
_ALL_PASS = (
    r"(?i)^[\W_]*+(?:総合\W*+)?(?:AC ?)?(?:全て?|すべて|all)(?: ?\d++ ?件?)?"
    rf"(?: ?{_CRITERIA})? ?{_PASS}"
)


class _Claim(NamedTuple):
    text: str
    passed: int
    total: int


def check_stated_totals(handoff: Handoff) -> AspectResult:
    claims = list(_parse_claims(handoff))
    if not claims or not handoff.rows:
        return AspectResult("n/a", "The handoff does not hold both a table and a stated total.")
    pass_count, unmet_rows = handoff.count_rows("pass"), handoff.unmet_rows
    # A row for `AC-8〜13` may be counted as one criterion or as six.
    expanded_count = sum(len(row.numbers) or 1 for row in handoff.rows if row.verdict == "pass")
    # Counting dropped criteria as passed hides no failure.
    max_pass_count = expanded_count + handoff.count_rows("dropped")
    actual = f"its table has {pass_count} of {handoff.total} passed"
    for claim in claims:
        if claim.passed > max_pass_count or (unmet_rows and claim.passed >= claim.total):
            unmet = format_list([truncate_text(row.criterion, 40) for row in unmet_rows])
            return Blocker(
                f"claims {claim.passed}/{claim.total}, table shows {pass_count}/{handoff.total}",
                f"The handoff says `{claim.text}`, but {actual}.",
                handoff.path,
                f"Correct the total, or finish {unmet}." if unmet else "Give each criterion a row.",
            ).to_result()
    for claim in claims:
        understates_unmet = claim.total - claim.passed < len(unmet_rows)
        if claim.passed not in (pass_count, expanded_count) or understates_unmet:
            return AspectResult("WARN", f"The handoff says `{claim.text}`, but {actual}.")
    return AspectResult("PASS", f"The stated total is right: {actual}.")


def _parse_claims(handoff: Handoff) -> Iterator[_Claim]:
    for line in handoff.summary_lines:
        text = truncate_text(line.replace("`", ""), 60)
        match = re.match(_UNLABELED_TOTAL, line)
        if not match or int(match["total"]) > len(handoff.rows):  # a larger total may count tests
            match = next(filter(None, (re.match(form, line) for form in _LABELED_TOTALS)), None)
        if match:
            yield _Claim(text, int(match["passed"]), int(match["total"]))
        elif re.match(_ALL_PASS, line):
            yield _Claim(text, handoff.total, handoff.total)
