"""Finds the tokens and private keys that any commit of a change adds, in files of any type."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gate.model.change import Change, FileVersion
from gate.model.facts.code import AddedSecret
from gate.model.roles import is_doc
from gate.support.secrets.scan import PRIVATE_KEY, Secret, find_secrets

_SEARCH_PREFIX_LENGTH = 6


class _SecretMatch(NamedTuple):
    path: str
    line: int | None
    secret: Secret
    commit: str | None = None


def find_added_secrets(change: Change) -> Iterator[AddedSecret]:
    matches = [
        match
        for file in change.files
        if file.new
        for match in _scan_file(change, file.new, [file.old] if file.old else [])
    ]
    matches += _scan_history(change, {match.secret.value for match in matches})
    base_values = _search_base(change, [match.secret for match in matches]) if matches else set()
    for path, line, secret, commit in matches:
        if secret.value not in base_values:
            digest = hashlib.sha256(secret.value.encode()).hexdigest()
            yield AddedSecret(path, line, secret.format_name, secret.prefix, digest, commit)


def _scan_history(change: Change, head_values: set[str]) -> Iterable[_SecretMatch]:
    """Return the earliest match of each secret that a commit added and the head no longer has."""
    matches = {
        match.secret.value: match._replace(line=None, commit=edit.commit)
        for edit in change.committed_edits
        if edit.new.entry != change.head.get_entry(edit.new.path)
        for match in _scan_file(change, edit.new, edit.old_versions)
        if match.secret.value not in head_values
    }
    return matches.values()


def _scan_file(
    change: Change, new: FileVersion, old_versions: Sequence[FileVersion]
) -> Iterator[_SecretMatch]:
    """Yield the first match of each secret in `new` that none of `old_versions` contains."""
    if any(old.entry.oid == new.entry.oid for old in old_versions):
        return
    secrets = list(find_secrets(new.read_bytes()))
    known_values = _extract_values(old.read_bytes() for old in old_versions) if secrets else set()
    for secret, line in secrets:
        is_sample_key = secret.format_name == PRIVATE_KEY and (
            change.roles.is_test(new.path) or is_doc(new.path)
        )
        if secret.value not in known_values and not is_sample_key:
            known_values.add(secret.value)
            yield _SecretMatch(new.path, line, secret)


def _search_base(change: Change, secrets: list[Secret]) -> set[str]:
    """Return the values of the secrets in the base files that may contain one of `secrets`."""
    # A few short search terms keep the search fast, and no secret is passed to git.
    terms = {
        "PRIVATE KEY"
        if secret.format_name == PRIVATE_KEY
        else secret.prefix[:_SEARCH_PREFIX_LENGTH]
        for secret in secrets
    }
    binary_paths = [file.old.path for file in change.files if file.old and file.is_binary]
    paths = {*change.base.find_files_containing(terms), *binary_paths}
    return _extract_values(data for _, data in change.base.read_many(paths))


def _extract_values(contents: Iterable[bytes]) -> set[str]:
    return {secret.value for data in contents for secret, _ in find_secrets(data)}
