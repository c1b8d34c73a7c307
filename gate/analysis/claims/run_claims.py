"""Checks claims that a stage, or a number of tests, passes. Only the gate's runs can refute one."""

import re
from collections.abc import Iterator

from gate.analysis.context import AnalysisContext
from gate.analysis.criteria.builtin_criteria import COMMAND_PASSES, STAGE_PASSES, BuiltinCriteria
from gate.analysis.criteria.linked_tests import has_complete_test_results
from gate.model.facts.task import Contradiction, ContradictionKind
from gate.model.policy import Stage
from gate.support.code_text import compile_regex
from gate.task.markdown import find_code_spans, remove_code_spans

COUNT_TOLERANCE = 1.1
"""Runners count differently, so a count is refuted only above this multiple of the actual one."""
NUMBER = r"(?<![\w.,/-])(\d{1,3}(?:,\d{3}){1,2}|\d{1,7})"

_MAX_CLAUSES = 6
_PASS_COUNTS = (
    rf"(?a){NUMBER}(?:/\d+)? (?:(?:existing |unit )?tests (?:now |still |are |all )?)?pass",
    rf"\btests? (?:suite )?pass\w* \({NUMBER}(?:/\d+| tests| passed)?\)",
    rf"(?a){NUMBER} ?(?:个测试(?:全部|均)?通过|件のテストが(?:すべて|全て)?(?:パス|成功|通過))",
)
_TEST_KEYWORD = r"test|测试|テスト|passed in \d"
_STOP_WORD = (
    r"all|the|i|we|now|full|whole|unit|suite|test(?:s|ed|ing)?|results?|status|ran|locally|with|"
    r"verified|confirmed|that|[全部所有共すべて]+"
)
_OTHER_SUITE = r"\b(?:in|on|for|under|across|from|against) (?!\d|total|th(?:is|e) (?:br|ch))"
"""The claim "In the web client, 40 tests pass" is about a suite that the gate may not run."""
_VERBOSITY_FLAGS = ("q", "v")


def parse_number(number: str) -> int:
    return int(number.replace(",", ""))


class RunClaimChecker:
    def __init__(self, context: AnalysisContext, builtin_criteria: BuiltinCriteria) -> None:
        self._context = context
        self._runs = context.runs
        self._builtin_criteria = builtin_criteria
        self._ignored_words = {
            word for ecosystem in context.registry.ecosystems for word in ecosystem.launcher_words
        }.union(_VERBOSITY_FLAGS)

    def find_contradictions(self, sentence: str) -> Iterator[Contradiction]:
        sentence = sentence.lower()
        if compile_regex(_OTHER_SUITE).match(sentence):
            return
        for clause in re.split(r",? and |, |[，、] ?", sentence)[:_MAX_CLAUSES]:
            claimed_stages = (s for s in STAGE_PASSES if self._claims_stage_passes(clause, s))
            yield from filter(None, map(self.refute_stage_passes, claimed_stages))
            number = self._extract_pass_count(clause)
            if number and (contradiction := self._refute_pass_count(number)):
                yield contradiction

    def refute_stage_passes(self, stage: Stage) -> Contradiction | None:
        if not self._builtin_criteria.has_new_failure(stage):
            return None
        if stage == "test":
            return Contradiction(ContradictionKind.TEST_FAILS)
        if stage == "build":
            return Contradiction(ContradictionKind.BUILD_FAILS)
        diagnostics = self._context.evidence.list_new_diagnostics(stage)
        return Contradiction(ContradictionKind.NEW_DIAGNOSTICS, stage, len(diagnostics))

    def _claims_stage_passes(self, clause: str, stage: Stage) -> bool:
        if compile_regex(STAGE_PASSES[stage]).fullmatch(clause):
            return True
        match = compile_regex(COMMAND_PASSES).fullmatch(clause)
        has_single_command = len(self._runs.filter_by_stage(stage)) == 1
        return bool(match and has_single_command and self._matches_stage_command(match[1], stage))

    def _extract_pass_count(self, clause: str) -> str | None:
        """Return the number of passing tests that `clause` claims.

        Return None if it may be a version (`Java 17 tests pass`) or refer to another suite.
        """
        matches = (compile_regex(pattern).search(clause) for pattern in _PASS_COUNTS)
        match = next(filter(None, matches), None)
        if not match or not compile_regex(_TEST_KEYWORD).search(clause):
            return None
        if compile_regex(_OTHER_SUITE).search(clause, match.end()):
            return None
        leading_words = re.findall(r"\w+", remove_code_spans(clause[: match.start()]))
        qualifiers = find_code_spans(clause)
        qualifiers += [w for w in leading_words if not compile_regex(_STOP_WORD).fullmatch(w)]
        is_same_suite = all(self._matches_stage_command(text, "test") for text in qualifiers)
        return match[1] if is_same_suite else None

    def _matches_stage_command(self, command: str, stage: Stage) -> bool:
        """Return whether a command of `stage` contains every non-ignored word of `command`."""
        words = self._extract_words(command)
        return bool(words) and any(
            words <= self._extract_words(comparison.command.run or "")
            for comparison in self._runs.filter_by_stage(stage)
        )

    def _extract_words(self, command: str) -> set[str]:
        return set(re.findall(r"\w+", command.lower())) - self._ignored_words

    def _refute_pass_count(self, number: str) -> Contradiction | None:
        if not has_complete_test_results(self._runs):
            return None
        results = list(self._runs.iter_test_results())
        # Some runners also count a group, or a test with subtests, as a test.
        groups = {
            (result.suite, re.split(r"::|/", result.name)[0])
            for result in results
            if re.search(r"::|/", result.name)
        }
        if parse_number(number) <= (len(results) + len(groups)) * COUNT_TOLERANCE:
            return None
        return Contradiction(ContradictionKind.FEWER_TESTS_RAN, number, len(results))
