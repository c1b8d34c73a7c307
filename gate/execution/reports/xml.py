"""Parse untrusted XML as a stream."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers import expat

from gate.plugins.parsed_report import InvalidReportError

_MAX_DEPTH = 100

_MIN_CHUNK_BYTES = 16 * 1024
_MAX_CHUNK_BYTES = 512 * 1024
"""Limits memory: `iter_elements` builds all elements of a chunk before it checks their depth."""

_ANSI_ESCAPE = rb"(?:\x1b|&#0*27;|&#x0*1[bB];)\[[0-9;?]*[A-Za-z]"
_CONTROL_REFERENCE = rb"&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]);"
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))


def read_root_tag(file: Path) -> str:
    """Return the root element's tag. Reject entity declarations, which can only precede it."""
    tags: list[str] = []

    def reject_entity(*_: object) -> None:
        raise InvalidReportError("declares XML entities, which are not read")

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = reject_entity
    parser.StartElementHandler = lambda tag, _: tags.append(tag)
    chunks = read_chunks(file)
    try:
        while not tags:
            chunk = next(chunks, b"")
            parser.Parse(chunk, not chunk)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise _create_syntax_error(error) from error
    return tags[0].rpartition(":")[2]


def check_depth(depth: int) -> None:
    if depth > _MAX_DEPTH:
        raise InvalidReportError(f"is nested more than {_MAX_DEPTH} levels deep")


def parse_chunks(parser: expat.XMLParserType, chunks: Iterable[bytes]) -> None:
    try:
        for chunk in chunks:
            parser.Parse(chunk)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise _create_syntax_error(error) from error


def iter_elements(file: Path, tags: Collection[str]) -> Iterator[tuple[Element, list[Element]]]:
    """Yield each complete element in `tags` with its ancestors. Namespaces are dropped."""
    ancestors: list[Element] = []
    try:
        for event, element in _iter_events(file):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                ancestors.append(element)
                check_depth(len(ancestors))
                continue
            ancestors.pop()
            if element.tag in tags:
                yield element, ancestors
                element.clear()
    except ParseError as error:
        raise _create_syntax_error(error) from error


def _iter_events(file: Path) -> Iterator[Any]:
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    for chunk in read_chunks(file):
        parser.feed(chunk)
        yield from parser.read_events()
    parser.close()
    yield from parser.read_events()


def read_chunks(file: Path) -> Iterator[bytes]:
    """Yield the file without terminal escapes, which XML forbids and test runners still write.

    The chunks grow, because expat before 2.6 reparses an incomplete tag for each chunk.
    """
    with file.open("rb") as stream:
        is_utf16 = b"\0" in stream.peek(4)[:4]
        while chunk := stream.read(
            min(_MAX_CHUNK_BYTES, max(_MIN_CHUNK_BYTES, stream.tell() // 32))
        ):
            if is_utf16:
                yield chunk
                continue
            # End at a tag, so that no escape sequence is split between two chunks.
            following = stream.peek(1)
            chunk += stream.read(following.find(b"<") + 1 or len(following))
            yield _remove_control_characters(chunk)


def _remove_control_characters(chunk: bytes) -> bytes:
    if b"\x1b" in chunk or b"&#" in chunk:
        chunk = re.sub(_ANSI_ESCAPE + b"|" + _CONTROL_REFERENCE, b"", chunk)
    return chunk.translate(None, _CONTROL_BYTES)


def _create_syntax_error(error: Exception) -> InvalidReportError:
    return InvalidReportError(f"is cut off or is not well-formed XML ({error})")
