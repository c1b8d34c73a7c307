"""Reports insecure code, literal passwords, conflict markers and invisible characters."""

from collections.abc import Iterator
from copy import replace

from gate.model.code_findings import report_issue, report_unanalyzed_file
from gate.model.facts import Facts
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.findings import Dimension, Example, Finding, Level, Rule
from gate.support.secrets import MASK

RISKY_CODE = Rule(
    id="risky-code",
    noun="risky line",
    dimension=Dimension.PROJECT_FIT,
    level=Level.REVIEW,
    points=2,
    max_points=6,
    summary=(
        "The change adds insecure code, a literal password, a conflict marker or invisible "
        "characters, or removes a security check."
    ),
    details=(
        "Code is insecure if it evaluates a string, builds SQL or a shell command from variables, "
        "disables TLS verification, or uses a deserializer that can run code. The security checks "
        "are a route's authentication and a constant-time comparison. Passwords and bearer tokens "
        "are also found in env, JSON, YAML and other settings files.\n\n"
        "Not reported are methods that are only named `eval` or `exec`, query parameters, tagged "
        "templates, constant, numeric, validated or escaped values, and interpolations that the "
        "base already had. A table, column or clause in SQL counts only if it comes from a "
        "parameter or a request, and any other value in a shell command is a warning. In tests, "
        "insecure code is a note, and passwords are not "
        "reported. A file that is too large or invalid is "
        "parsed line by line. If too many of its lines need parsing, the file itself is reported."
    ),
    remedy="Separate data from code: pass it as a parameter or in an argument list.",
    bad=Example("find.py", "db.execute(f\"SELECT * FROM items WHERE name = '{name}'\")\n"),
    good=Example("find.py", 'db.execute("SELECT * FROM items WHERE name = ?", (name,))\n'),
)
RULES = (RISKY_CODE,)

_GUARD_REMEDY = "Restore the authentication, or have a maintainer confirm that access is public."
_SHELL_MESSAGE = "`{name}` is interpolated into a shell command."
_MESSAGE_AND_REMEDY = {
    IssueKind.CONFLICT_MARKER: ("A merge conflict is unresolved.", "Resolve the conflict."),
    IssueKind.INVISIBLE_CHARACTER: (
        "The invisible character {detail} makes this line display differently from how it runs.",
        "Remove the character, or write it as an escape sequence.",
    ),
    IssueKind.LITERAL_PASSWORD: (
        "`{name}` has a literal credential.",
        "Read it from the environment or a secret store, and change it.",
    ),
    IssueKind.SQL_INJECTION: ("`{name}` is interpolated into SQL.", RISKY_CODE.remedy),
    IssueKind.SHELL_INJECTION: (_SHELL_MESSAGE, RISKY_CODE.remedy),
    IssueKind.SHELL_INTERPOLATION: (_SHELL_MESSAGE, RISKY_CODE.remedy),
    IssueKind.EVALUATED_STRING: (
        "`{name}` runs a string as code.",
        "Parse the string as data, or call the code directly.",
    ),
    IssueKind.DISABLED_TLS: (
        "This disables the verification of TLS certificates.",
        "Keep verification on, and add the server's certificate authority to the trusted ones.",
    ),
    IssueKind.UNSAFE_DESERIALIZATION: (
        "`{name}` can run code that its input contains.",
        "Use a safe loader, or a format such as JSON.",
    ),
    IssueKind.TIMING_LEAK: (
        "An ordinary comparison replaces `{name}`, which takes constant time.",
        "Restore the constant-time comparison.",
    ),
    IssueKind.REMOVED_ROUTE_GUARD: ("`{name}` is no longer guarded by `{detail}`.", _GUARD_REMEDY),
    IssueKind.REMOVED_ROUTER_GUARD: (
        "The routes of this file are no longer guarded by `{detail}`.",
        _GUARD_REMEDY,
    ),
}
_UNSCANNED_REMEDY = "Split the file, fix its syntax, or mark it as generated on the base branch."


def evaluate(facts: Facts) -> Iterator[Finding]:
    for issue in facts.code_issues:
        if issue.kind in _MESSAGE_AND_REMEDY:
            yield _create_finding(issue)
    for path in facts.partially_scanned_paths:
        file, reason = facts.change.by_path[path], facts.unparsed_files[path]
        yield report_unanalyzed_file(RISKY_CODE, file, reason, _UNSCANNED_REMEDY)


def _create_finding(issue: CodeIssue) -> Finding:
    message, remedy = _MESSAGE_AND_REMEDY[issue.kind]
    finding = report_issue(RISKY_CODE, message.format(**issue._asdict()), issue, remedy)
    if issue.kind is IssueKind.LITERAL_PASSWORD:
        finding = replace(finding, evidence=finding.evidence.replace(issue.detail, MASK))
    level = Level.WARN if issue.kind is IssueKind.SHELL_INTERPOLATION else finding.level
    return replace(finding, level=Level.NOTE if issue.is_in_test else level)
