"""Reports imports that do not resolve."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.imports import ResolutionErrorKind as Kind
from gate.model.findings import Dimension, Example, Finding, Level, ParseDepth, Rule

PHANTOM_IMPORT = Rule(
    id="phantom-import",
    noun="unresolved import",
    dimension=Dimension.PROJECT_FIT,
    level=Level.REVIEW,
    points=3,
    required_depth=ParseDepth.FILE,
    summary="An import resolves to no package, file or name, or to one that the change removed.",
    details=(
        "Imports are resolved from the repository alone: its source roots, manifests, lock files, "
        "workspaces, tsconfig paths and `*` re-exports. Unchanged files are reported if they still "
        "import a file, name or package that the change removed. Uncertain cases are not reported: "
        "guarded imports, generated and git-ignored modules, packages in a project without a "
        "manifest or in its examples and scripts, and targets that the base also fails to resolve."
    ),
    remedy="Correct the import, add the missing file or name, or declare the package.",
    bad=Example("shop/cart.py", "from .coupons import apply\n"),
    good=Example("shop/cart.py", "from decimal import Decimal\n"),
)
RULES = (PHANTOM_IMPORT,)

_MESSAGES = {
    Kind.MISSING_MODULE: "`{name}` is not in the project.",
    Kind.REMOVED_MODULE: "This pull request removes `{name}`, which is imported here.",
    Kind.MISSING_EXPORT: "`{container}` has no `{name}` to import.",
    Kind.MISSING_PACKAGE_MEMBER: "The package `{container}` has no `{name}` to import.",
    Kind.UNDECLARED_PACKAGE: (
        "`{name}` is neither in the project nor a dependency in `{container}`."
    ),
}
_MISSING_NAME_REMEDY = "Import a name that exists, or define this one."
_REMEDIES = {
    Kind.MISSING_MODULE: "Correct the import's path, or add the missing file.",
    Kind.REMOVED_MODULE: "Update or remove this import, or restore what it imports.",
    Kind.MISSING_EXPORT: _MISSING_NAME_REMEDY,
    Kind.MISSING_PACKAGE_MEMBER: _MISSING_NAME_REMEDY,
    Kind.UNDECLARED_PACKAGE: "Correct the name, or declare the package if it exists.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    for path, line, line_text, error in facts.unresolved_imports:
        yield PHANTOM_IMPORT.create_finding(
            _MESSAGES[error.kind].format(name=error.name, container=error.container),
            path=path,
            line=line,
            evidence=line_text,
            remedy=_REMEDIES.get(error.kind),
            fingerprint_key=error.target,
        )
