"""Reports third-party code that a change adds to the project, and lock files that it outdates."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.imports import DependencyChange, DependencyChangeKind
from gate.model.facts.references import StaleLockFile
from gate.model.findings import Dimension, Example, Finding, Level, Rule
from gate.model.manifest import SourceKind
from gate.support.formatting import format_code_list

DEPENDENCY_ADDED = Rule(
    id="dependency-added",
    noun="new dependency",
    plural="new dependencies",
    dimension=Dimension.SCOPE,
    level=Level.WARN,
    points=1,
    max_points=3,
    summary="A manifest gains a package that the task does not mention, or a new source of code.",
    details=(
        "New versions, the project's packages and packages that another of its manifests declares "
        "do not count. A new source is a package index or repository, a git dependency, a "
        "`replace` or `[patch]`, or an install script. An npm lock file that fetches from a new "
        "host requires review, because reviewers rarely read lock files."
    ),
    remedy="Use an existing dependency, or name this package in the task.",
    bad=Example("requirements.txt", "flask==3.0\narrow\n", "flask==3.0\n"),
    good=Example("requirements.txt", "flask==3.1\n", "flask==3.0\n"),
)
LOCKFILE_STALE = Rule(
    id="lockfile-stale",
    noun="stale lock file",
    dimension=Dimension.PROJECT_FIT,
    level=Level.REVIEW,
    points=2,
    summary="A manifest changes, and its committed lock file no longer agrees with it.",
    details=(
        "Only the requirements that the change edits are compared, without running a package "
        "manager. [Each format](languages.md#lock-files) is compared as far as it records them. "
        "Not reported: a package on which the base already disagrees, a manifest outside the lock "
        "file's workspace, and one of several lock files if another is up to date."
    ),
    remedy="Update the lock file with the project's package manager, and commit it.",
)
RULES = (DEPENDENCY_ADDED, LOCKFILE_STALE)

_SOURCE_DESCRIPTIONS = {
    SourceKind.INSTALL_SCRIPT: "a `{}` script",
    SourceKind.NON_REGISTRY_DEPENDENCY: "a source outside the registry for `{}`",
    SourceKind.GIT_DEPENDENCY: "a git source for `{}`",
    SourceKind.REPLACEMENT: "a replacement for `{}`",
    SourceKind.PATCH: "a patch for `{}`",
    SourceKind.REPOSITORY: "the repository `{}`",
    SourceKind.PACKAGE_INDEX: "the package index `{}`",
}
_REMEDY_WITHOUT_TASK = "Use an existing dependency, or tell the reviewer why this one is needed."
_SOURCE_REMEDY = "Use the default registry, or have a maintainer review what this runs or fetches."


def evaluate(facts: Facts) -> Iterator[Finding]:
    for change in facts.dependency_changes:
        message, remedy, level = _describe_change(change)
        is_package = change.kind is DependencyChangeKind.NEW_PACKAGE
        yield DEPENDENCY_ADDED.create_finding(
            message,
            path=change.path,
            line=change.line,
            evidence=change.line_text,
            fingerprint_key=change.value,
            # Frozen: the order of findings with the same key is part of their fingerprints.
            sort_key=f"{is_package:d}`{change.name}`",
            remedy=remedy or (None if facts.task else _REMEDY_WITHOUT_TASK),
            level=level,
        )
    yield from map(_report_stale_lock_file, facts.references.stale_lock_files)


def _report_stale_lock_file(lock_file: StaleLockFile) -> Finding:
    path, manifest, packages, update_command = lock_file
    return LOCKFILE_STALE.create_finding(
        f"`{path}` does not reflect the change to {format_code_list(packages)}.",
        path=manifest.path,
        line=manifest.line,
        evidence=manifest.line_text,
        fingerprint_key=" ".join((path, *packages)),
        remedy=f"Run `{update_command}`, and commit `{path}`.",
    )


def _describe_change(change: DependencyChange) -> tuple[str, str | None, Level | None]:
    """Return the message, and the remedy and level where they differ from the rule's."""
    match change.kind:
        case DependencyChangeKind.NEW_PACKAGE:
            return f"`{change.name}` is a new dependency.", None, None
        case DependencyChangeKind.NEW_LOCK_FILE_HOST:
            return f"This lock file now fetches from `{change.name}`.", _SOURCE_REMEDY, Level.REVIEW
        case DependencyChangeKind.UNREADABLE_MANIFEST:
            message = "This manifest could not be parsed, so its dependencies were not compared."
            return message, "Fix the parse error.", Level.NOTE
        case SourceKind():
            source = _SOURCE_DESCRIPTIONS[change.kind].format(change.name)
            return f"This adds {source}.", _SOURCE_REMEDY, None
