"""Parses go.mod."""

from collections.abc import Iterator

from gate.model.manifest import CodeSource, Manifest, SourceKind
from gate.plugins.manifests import LockFiles, ManifestParser
from gate.support.documents import decode_text


def _parse_go_mod(data: bytes, path: str) -> Manifest:
    directives = list(parse_directives(decode_text(data, path)))
    requirements = [words for verb, words in directives if verb == "require"]
    replacements = [words for verb, words in directives if verb == "replace"]
    name = next((words[0] for verb, words in directives if verb == "module"), "")
    return Manifest(
        name=name,
        dependencies=frozenset(words[0] for words in requirements if "indirect" not in words),
        provided=frozenset(words[0] for words in requirements + replacements),
        sources={
            CodeSource(SourceKind.REPLACEMENT, words[0]): " ".join(words) for words in replacements
        },
        is_complete=bool(name),
    )


def parse_directives(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the verb and arguments of each directive. Those in a block share the block's verb."""
    block_verb: list[str] = []
    for line in text.split("\n"):
        words = line.replace('"', "").replace("//", " // ").replace("(", " ( ").split()
        if words[:1] == [")"]:
            block_verb = []
        elif words[1:2] == ["("]:
            block_verb = words[:1]
        elif words and words[0] != "//":
            verb, *arguments = block_verb + words
            if arguments:
                yield verb, arguments


PARSERS = (ManifestParser(r"go\.mod", _parse_go_mod),)
PATTERNS = tuple(parser.pattern for parser in PARSERS)
LOCK_FILES = LockFiles(("go.sum",))
