"""Splits a criterion such as "`bun test` and lint pass; no new dependencies" into statements."""

import re
from typing import NamedTuple

from gate.model.policy import Stage
from gate.support.code_text import compile_regex

_SEPARATOR = r"(`[^`]*`|[Nn]ew and existing)|[;,.]? (?:and|&) |[;,]\s+|(?<=\w)\.\s+"
_PREDICATE = (
    r"(?i)(?<! not)(?<!n['’]t)(?<! never)"
    r" (?:(?:still|now|all|both|is|are|stays?|remains?|must|should|continues? to) ){0,2}"
    r"(?:pass(?:es|ed|ing)?|green|clean|succeeds?|exits (?:with )?0|reports no errors)"
    r"(?: locally| successfully| cleanly| with(?:out| no) (?:new )?(?:errors|regressions?)"
    r"| after (?:the )?(?:change|refactor\w*)| (?:when|if) [\w/ ]{1,40} (?:touched|changed))?$"
)
_NO_ERRORS = r"(?i)no (?:new )?(\S+) (?:errors|violations|failures)"
_STAGE_NAMES: dict[Stage, str] = {
    "test": r"(?:(?:new and )?existing )?tests|(?:full |whole |existing )?test suite",
    "lint": r"lint(?:ing|ers?| checks?)?",
    "typecheck": r"types?(?:[ -]?check(?:s|ing|er)?)?",
    "build": r"build",
}
_PROGRAMS_BY_NAME = {"typescript": "tsc"}


class Statement(NamedTuple):
    text: str
    is_check: bool
    """`text` is the name of something that must pass, and not a sentence."""

    @property
    def stage(self) -> Stage | None:
        name = re.sub(r"^(?:all )?(?:the )?", "", self.text.lower())
        return next((s for s, names in _STAGE_NAMES.items() if re.fullmatch(names, name)), None)

    @property
    def command(self) -> str:
        if self.text.startswith("`"):
            return self.text.strip("`")
        program, space, arguments = self.text.partition(" ")
        return _PROGRAMS_BY_NAME.get(program.lower(), program.lower()) + space + arguments


def split_statements(text: str) -> list[Statement]:
    lines = compile_regex(_SEPARATOR).sub(lambda match: match[1] or "\n", text.rstrip(".! "))
    statements: list[Statement] = []
    has_predicate = False
    for part in reversed(lines.split("\n")):
        # In "a, b and c pass", the last part has the predicate of them all.
        subject, predicate_count = compile_regex(_PREDICATE).subn("", part)
        if match := compile_regex(_NO_ERRORS).fullmatch(part):
            statements.append(Statement(match[1], is_check=True))
            continue
        has_predicate |= bool(predicate_count)
        names = [Statement(name, is_check=True) for name in subject.split("/")]
        if has_predicate and all(name.stage for name in names):
            statements += reversed(names)
        else:
            statements.append(Statement(subject, has_predicate))
    return statements[::-1]
