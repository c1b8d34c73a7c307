"""Finds production code that may implement a declaration in a way that no finder recognizes."""

import re
from collections.abc import Iterator

from gate.analysis.context import AnalysisContext
from gate.analysis.declarations import url_paths
from gate.analysis.declarations.comments import read_without_comments
from gate.support.code_text import has_word

_QUOTED_PATH = r"""["'`](?:[A-Z]+ )?(/[^\s"'`]{1,300}+)["'`]"""


def find_path_mention(context: AnalysisContext, requested: url_paths.Segments) -> str | None:
    """Quote a string that is the URL path `requested`, or its end."""
    words = [segment for segment in requested if segment != url_paths.PARAMETER]
    for path in _list_files(context, words[-1]) if words else ():
        for literal in re.findall(_QUOTED_PATH, read_without_comments(context, path)):
            segments = url_paths.split_segments(literal)
            if words[-1] in segments and requested[-len(segments) :] == segments:
                return f"{path} has the path `{literal}`, but not as a supported framework's route."
    return None


def find_name_mention(context: AnalysisContext, name: str) -> str | None:
    """Name a file that contains `name` and cannot be parsed."""
    for path in _list_files(context, name):
        is_parsed = context.head_sources.parse_file(path)
        if not is_parsed and has_word(read_without_comments(context, path), name):
            return f"{path} contains the name, and cannot be parsed."
    return None


def _list_files(context: AnalysisContext, text: str) -> Iterator[str]:
    paths = context.head_sources.find_files_containing((text,))
    return filter(context.references.is_production_code, paths)
