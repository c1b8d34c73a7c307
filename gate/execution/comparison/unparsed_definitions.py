"""Finds the definitions that a change removes from a file whose language has no parser."""

from gate.model.change import FileChange
from gate.support.code_text import compile_regex, extract_words

_DEFINITION = (
    r"(?m)^[ \t]*(?:[\w#]+ ){0,3}?#?(?:def\w*|func(?:tion)?|fun|fn|sub|proc|class|struct) +"
    r"(?:\w+[.:])*(\w+)"
    # A C or shell function, which has no keyword.
    r"|^(?:[\w:<>*&]+[ *&]+){0,5}(?:\w+::)*(\w+) ?\("
)


def find_removed_definitions(file: FileChange) -> set[str]:
    """Return the names that a removed line defines, and that the file no longer contains."""
    matches = compile_regex(_DEFINITION).findall("\n".join(file.get_removed_lines().values()))
    remaining_words = extract_words(file.new.read_text()) if file.new else set()
    return {"".join(groups) for groups in matches} - remaining_words
