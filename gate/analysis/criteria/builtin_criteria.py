"""Criteria that the gate's own checks decide, recognized by name or by their usual wording."""

import re
from collections.abc import Iterator, Sequence

from gate.analysis.context import AnalysisContext
from gate.analysis.criteria.change_criteria import ChangeCriteria
from gate.analysis.criteria.named_commands import NamedCommands
from gate.analysis.criteria.statements import Statement, split_statements
from gate.model.facts import Facts
from gate.model.facts.task import Evidence
from gate.model.findings import Finding, Level
from gate.model.policy import Stage
from gate.model.runs import CommandComparison
from gate.model.task import Criterion
from gate.support.code_text import compile_regex
from gate.support.formatting import format_code_list, format_list
from gate.task.entries import extract_paths

_PASS = r" (?:still |now |all |is |are |must |should )?(?:pass(?:es|ed|ing)?|green|clean|succeeds?)"
_END = r"(?: locally| successfully| cleanly)?(?: \([\d/, ]+(?:tests|passed)?\))?\W*"

STAGE_PASSES: dict[Stage, str] = {
    "test": (
        r"\W*(?:(?:all )?(?:the )?(?:[\d,/]+ )?(?:existing |new and existing )?tests|"
        rf"(?:the )?(?:full |whole |existing )?test suite){_PASS}{_END}|"
        r"(?:所有|全部|现有)(?:现有)?测试(?:全部|均|都)?通过\W*|"
        r"(?:全て?|すべて|既存)の?テストが?(?:通る|通過|パス|成功)(?:する|した|しました)?(?:こと)?\W*"
    ),
    "lint": rf"\W*(?:the )?lint(?:ing|er| checks?)?{_PASS}{_END}|\W*no (?:new )?lint errors\W*",
    "typecheck": rf"\W*type[ -]?check(?:s|ing)?{_PASS}{_END}|\W*no (?:new )?type errors\W*",
    "build": rf"\W*(?:the )?build{_PASS}{_END}",
}
"""Regexes for a complete statement that a stage passes."""
COMMAND_PASSES = rf"[^\w`]*`([^`]+)`[ :—–-]*{_PASS.lstrip()}{_END}"

_COMMAND_CRITERION = rf"(?i)(?:run )?(`[^`]+`)(?:{_PASS})?{_END}"
_FIX_IS_PROVEN = (
    r"(?i)(?:an? |the )?(?:new |regression )+tests? fails? "
    r"(?:(?:without|before) the (?:fix|change)|on (?:current )?(?:main|master)(?: behaviou?r)?)"
    r"(?:,? and pass(?:es)? (?:with|after) (?:it|the fix|the change))?\W*"
)
_MAX_STATEMENT_LENGTH = 199

_REGRESSION_RULES = {"test-failed", "failure-hidden"}
_INCONCLUSIVE_RULES = {"inconclusive", "command-timeout", "nothing-ran", "expectation-changed"}
_RISK_RULES = {"secret-added", "risky-code"}


class BuiltinCriteria:
    def __init__(self, context: AnalysisContext, facts: Facts, findings: Sequence[Finding]) -> None:
        """`findings` come from the rules that run before criteria and claims are checked."""
        self._context = context
        self._runs = context.runs
        self._findings = findings
        self._reported_rules = {finding.rule.id for finding in findings}
        self._change_criteria = ChangeCriteria(context, facts, self._reported_rules)
        self._named_commands = NamedCommands(context)
        self._checks_by_name = {
            "no_regression": self._check_no_regression,
            "no_regressions": self._check_no_regression,
            "behavior_preserved": self._check_no_regression,
            "behaviour_preserved": self._check_no_regression,
            "bug_resolved": self._check_bug_resolved,
            "style_compliant": self._check_style_compliant,
            "no_new_risk": self._check_no_new_risk,
        }

    def find_evidence(self, criterion: Criterion) -> Iterator[Evidence]:
        """Yield nothing unless `criterion` is a built-in one."""
        text = re.sub(r"^[\w.-]{1,20}[:：] ", "", criterion.description)
        name_from_id = re.sub(r"[- ]", "_", (criterion.id or "").lower())
        name_from_text = re.sub(r"\W+", "_", text.lower()).strip("_")
        for name in (name_from_id, name_from_text):
            if check := self._checks_by_name.get(name):
                yield check()
                return
        if len(text) > _MAX_STATEMENT_LENGTH:
            return
        if compile_regex(_FIX_IS_PROVEN).fullmatch(text):
            yield self._check_bug_resolved()
            return
        for stage, pattern in STAGE_PASSES.items():
            if compile_regex(pattern, re.IGNORECASE).fullmatch(text):
                yield self._check_stage(stage)
                return
        match = compile_regex(_COMMAND_CRITERION).fullmatch(text)
        statements = [Statement(match[1], is_check=True)] if match else split_statements(text)
        evidence = list(map(self._check_statement, statements))
        # `LinkedTests` decides "`pytest tests/test_cart.py` passes" from that file's results.
        names_test_file = any(map(self._context.roles.is_test_module, extract_paths(text)))
        if all(evidence) and not (names_test_file and len(statements) == 1):
            yield from filter(None, evidence)

    def has_new_failure(self, stage: Stage) -> bool:
        """Return whether the change causes a failure or a diagnostic in `stage`."""
        if stage == "test":
            return bool(self._reported_rules & _REGRESSION_RULES)
        if stage == "build":
            return any(
                not comparison.head.succeeded and (not comparison.base or comparison.base.succeeded)
                for comparison in self._runs.filter_by_stage(stage)
            )
        return bool(self._context.evidence.list_new_diagnostics(stage))

    def _check_statement(self, statement: Statement) -> Evidence | None:
        if evidence := self._change_criteria.check_statement(statement.text):
            return evidence
        if not statement.is_check:
            return None
        if stage := statement.stage:
            return self._check_stage(stage)
        return self._check_command(statement.command)

    def _check_command(self, name: str) -> Evidence | None:
        """Return None if `name` is not a command, as in "Login succeeds"."""
        commands = self._named_commands.find_commands(name)
        comparisons = [c for c in self._runs.comparisons if c.command in commands]
        if not comparisons:
            is_tool = self._named_commands.is_tool(name)
            return Evidence("unverified", f"`{name}` did not run.") if is_tool else None
        # A script such as `mypy; ruff check` can succeed although its first step reports errors.
        failed = [c for c in comparisons if not _has_passed(c) or c.head.failures]
        failed += [c for c in comparisons if c.head.diagnostics and not self._is_one_step(c)]
        if not failed:
            return _report_success(comparisons)
        command = failed[0].command
        if self._runs.filter_by_stage(command.stage) == failed[:1] and self._is_one_step(failed[0]):
            return self._check_stage(command.stage)
        return Evidence("unverified", f"`{command.display_name}` reports failures.")

    def _is_one_step(self, comparison: CommandComparison) -> bool:
        return self._named_commands.has_single_step(comparison.command)

    def _check_stage(self, stage: Stage) -> Evidence:
        comparisons = self._runs.filter_by_stage(stage)
        if self.has_new_failure(stage):
            # "unmet" would block the pull request, overriding the lower level of a lint finding.
            text = f"The change causes a new {stage} failure."
            return Evidence("unverified" if stage == "lint" else "unmet", text)
        if not comparisons:
            return Evidence("unverified", f"No {stage} command ran.")
        if all(map(_has_passed, comparisons)):
            return _report_success(comparisons)
        return Evidence("unverified", f"The {stage} command fails, but not because of this change.")

    def _check_no_regression(self) -> Evidence:
        if self.has_new_failure("test"):
            return self._check_stage("test")
        if not self._runs.test_commands or self._reported_rules & _INCONCLUSIVE_RULES:
            return Evidence("unverified", "The runs do not show that the old tests still pass.")
        return Evidence("met", "No test regressed.")

    def _check_bug_resolved(self) -> Evidence:
        if self._context.evidence.is_fix_proven():
            return Evidence("met", "A test passes, and fails without the change.")
        return Evidence("unverified", "No test was observed to fail without the change.")

    def _check_style_compliant(self) -> Evidence:
        policy, index = self._context.policy, self._context.index
        if self.has_new_failure("lint"):
            return self._check_stage("lint")
        if "style-mismatch" in self._reported_rules and policy.is_enabled("style-mismatch"):
            return Evidence("unverified", "The style differs from the neighboring files.")
        if self._runs.filter_by_stage("lint"):
            return self._check_stage("lint")
        if index.unanalyzed:
            return Evidence("unverified", f"Not analyzed: {format_list(sorted(index.unanalyzed))}.")
        if index.parsed_paths:
            return Evidence("met", "The style matches the neighboring files. No linter ran.")
        return Evidence("unverified", "No linter ran and no file was parsed.")

    def _check_no_new_risk(self) -> Evidence:
        policy, index = self._context.policy, self._context.index
        risks = [f for f in self._findings if f.rule.id in _RISK_RULES and f.level != Level.NOTE]
        if risks:
            has_blocker = any(
                risk.level == Level.BLOCK and risk.rule.id not in policy.rules for risk in risks
            )
            rule_ids = format_code_list(sorted({risk.rule.id for risk in risks}))
            return Evidence("unmet" if has_blocker else "unverified", f"See {rule_ids}.")
        if unparsed := index.unparsed | index.unanalyzed:
            return Evidence("unverified", f"Not parsed: {format_list(sorted(unparsed))}.")
        return Evidence("met", "No secret and no risky code is added.")


def _report_success(comparisons: Sequence[CommandComparison]) -> Evidence:
    labels = format_code_list(comparison.command.display_name for comparison in comparisons)
    return Evidence("met", f"{labels} succeeded.")


def _has_passed(comparison: CommandComparison) -> bool:
    return comparison.head.succeeded and not comparison.head.error
