"""go.sum, which has a checksum for each required version of a module."""

from gate.ecosystems.go.manifests import parse_directives
from gate.plugins.lock_formats import LockFile, LockFormat, RequirementCheck, Requirements
from gate.support.documents import decode_text


def _parse_requirements(data: bytes, path: str) -> Requirements:
    directives = list(parse_directives(decode_text(data, path)))
    replaced = {words[0] for verb, words in directives if verb == "replace"}
    return Requirements(
        {
            words[0]: frozenset(words[1:2])
            for verb, words in directives
            # A module of the same workspace has a placeholder version, and no checksum.
            if verb == "require" and words[0] not in replaced and not _is_placeholder(words)
        }
    )


def _is_placeholder(words: list[str]) -> bool:
    return any(word == "v0.0.0" or word.startswith("v0.0.0-00010101") for word in words)


def _create_check(lock_file: LockFile) -> RequirementCheck | None:
    if lock_file.member_directory:
        return None
    entries = {
        tuple(line.replace("/go.mod ", " ").split()[:2]) for line in lock_file.text.split("\n")
    }
    return lambda name, versions: all((name, version) in entries for version in versions)


LOCK_FORMATS = (
    LockFormat(
        name="go.sum",
        manifest_name=r"go\.mod",
        parse_requirements=_parse_requirements,
        create_check=_create_check,
        update_command="go mod tidy",
    ),
)
