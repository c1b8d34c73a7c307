"""Reports references to removed code, and additions that the project does not need."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.references import BrokenReference, MissingPath, StrayKind
from gate.model.findings import Dimension, Example, Finding, Level, ParseDepth, Rule

_PARSE_PRICE = """
def {}(text):
    amount, _, unit = text.strip().partition(" ")
    if unit.upper() not in ("EUR", "USD", ""):
        raise ValueError(f"unknown currency: {{unit}}")
    return round(float(amount) * 100)
""".lstrip()

BROKEN_REFERENCE = Rule(
    id="broken-reference",
    noun="broken reference",
    dimension=Dimension.PROJECT_FIT,
    level=Level.WARN,
    points=1,
    max_points=3,
    required_depth=ParseDepth.FILE,
    summary="The change removes a file or a definition that code, docs or settings still name.",
    details=(
        "A reference in code or a script requires review. So does a workflow that uses a missing "
        "local action, and a moved file whose path from `__file__`, `__dirname` or `$0` no longer "
        "leads to its target. Imports are left to `phantom-import`. The documents that are read "
        "are READMEs, agent instructions, and those at the top level or in a documentation "
        "directory. "
        "Not reported: changelogs, plans, task files and ignore files, paths in tests and in new "
        "lines, a path that git now ignores, a name that may resolve to something else, and a "
        "method of a receiver whose type is unknown. It looks up the first 300 removed definitions."
    ),
    remedy="Update or remove the reference, or restore what it names.",
    bad=Example(
        "cart.py",
        "def total(prices):\n    return add_tax(sum(prices))\n",
        "def add_tax(amount):\n    return amount * 1.2\n\n\n"
        "def total(prices):\n    return add_tax(sum(prices))\n",
    ),
    good=Example(
        "cart.py",
        "def total(prices):\n    return sum(prices)\n",
        "def add_tax(amount):\n    return amount * 1.2\n\n\n"
        "def total(prices):\n    return add_tax(sum(prices))\n",
    ),
)
DEAD_CODE = Rule(
    id="dead-code",
    noun="unused definition",
    dimension=Dimension.SCOPE,
    level=Level.WARN,
    points=1,
    max_points=3,
    required_depth=ParseDepth.FILE,
    summary="A new function or type is not public API, and nothing refers to it.",
    details=(
        "It applies to private definitions, and to the exported functions of an application or "
        "an [internal module](languages.md#public-api). The name in any other file counts as a "
        "reference. Not reported: annotated definitions, methods of a type with supertypes, entry "
        "points, files that a framework loads by convention, and files that look names up "
        "dynamically. It looks up the first 100 definitions that their own files do not use."
    ),
    remedy="Call it where it was meant to be used, or delete it.",
    bad=Example("cart.py", "def _add_tax(amount):\n    return amount * 1.2\n"),
    good=Example(
        "cart.py", "def _add_tax(amount):\n    return amount * 1.2\n\n\nFEE = _add_tax(5)\n"
    ),
)
DUPLICATE_CODE = Rule(
    id="duplicate-code",
    noun="duplicated function",
    dimension=Dimension.STYLE,
    level=Level.WARN,
    points=1,
    max_points=3,
    required_depth=ParseDepth.FILE,
    summary="A new function repeats another function of the same package.",
    details=(
        "The bodies must be equal except for comments, whitespace and the names of parameters and "
        "local variables, and have at least four lines of code and 40 tokens. Tests, examples, "
        "constructors and methods of a type with supertypes are exempt. It compares the first 30 "
        "new functions of that size."
    ),
    remedy="Call the existing function. If it is private, move it to a module that both can use.",
    bad=Example(
        "prices.py",
        f"{_PARSE_PRICE.format('parse_price')}\n\n{_PARSE_PRICE.format('parse_fee')}",
        _PARSE_PRICE.format("parse_price"),
    ),
    good=Example(
        "prices.py",
        f"{_PARSE_PRICE.format('parse_price')}\n\nparse_fee = parse_price\n",
        _PARSE_PRICE.format("parse_price"),
    ),
)
STRAY_FILE = Rule(
    id="stray-file",
    noun="stray file",
    dimension=Dimension.SCOPE,
    level=Level.WARN,
    points=1,
    max_points=3,
    summary="A backup, scratch file, log or merge leftover is committed.",
    details=(
        "It goes by the file's name, such as `cart.py.bak`, `cart.py.orig`, `debug.log` or a "
        "top-level `tmp.py`. `cart_old.py` and `cart copy.py` count if most of their lines are in "
        "`cart.py`. Test data, a log beside other logs, and a file whose path the change "
        "documents are exempt."
    ),
    remedy="Delete the file. If a tool writes it, add it to `.gitignore`.",
    bad=Example("cart.py.bak", "TAX = 20\n"),
    good=Example("cart.py", "TAX = 20\n"),
)
RULES = (BROKEN_REFERENCE, DEAD_CODE, DUPLICATE_CODE, STRAY_FILE)

_STRAY_DESCRIPTIONS = {
    StrayKind.BACKUP: "a backup copy",
    StrayKind.MERGE_LEFTOVER: "a leftover of a merge or a patch",
    StrayKind.SCRATCH: "a scratch file",
    StrayKind.OUTPUT: "a log or another tool's output",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    yield from map(_report_reference, facts.references.broken_references)
    yield from map(_report_missing_path, facts.references.missing_paths)
    for name, (path, line, line_text) in facts.references.dead_definitions:
        message = f"`{name}` is new, and nothing refers to it."
        yield DEAD_CODE.create_finding(
            message, path=path, line=line, evidence=line_text, fingerprint_key=name
        )
    for name, location, original_name, original in facts.references.duplicate_functions:
        yield DUPLICATE_CODE.create_finding(
            f"`{name}` repeats `{original_name}` at `{original.path}:{original.line}`.",
            path=location.path,
            line=location.line,
            evidence=location.line_text,
            fingerprint_key=name,
        )
    for path, kind in facts.references.stray_files:
        yield STRAY_FILE.create_finding(
            f"This file looks like {_STRAY_DESCRIPTIONS[kind]}.",
            path=path,
            evidence=facts.change.by_path[path].summarize(),
            fingerprint_key=path,
        )


def _report_reference(reference: BrokenReference) -> Finding:
    if reference.defining_path:
        action = f"removes `{reference.target}` from `{reference.defining_path}`"
    elif reference.new_path:
        action = f"moves `{reference.target}` to `{reference.new_path}`"
    else:
        action = f"deletes `{reference.target}`"
    path, line, line_text = reference.location
    return BROKEN_REFERENCE.create_finding(
        f"This pull request {action}, but this line still refers to it.",
        path=path,
        line=line,
        evidence=line_text,
        fingerprint_key=reference.target,
        level=Level.REVIEW if reference.is_in_code else None,
    )


def _report_missing_path(missing: MissingPath) -> Finding:
    target, (path, line, line_text), old_target = missing
    if old_target:
        message = f"This file has moved, so this path leads to `{target}`, not `{old_target}`."
        remedy = "Adjust the path to the file's new directory."
    else:
        message = f"This workflow uses `./{target}`, which is not in the repository."
        remedy = "Correct the path, or commit what it names."
    return BROKEN_REFERENCE.create_finding(
        message,
        path=path,
        line=line,
        evidence=line_text,
        remedy=remedy,
        fingerprint_key=target,
        level=Level.REVIEW,
    )
