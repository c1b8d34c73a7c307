"""Split and rewrite shell scripts, with ast-grep's bash grammar."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot
from msgspec import Struct

SCRIPT_INVOCATION = r"(?:(?:ba)?sh (?:-\w+ )*|(?=\S*/))(\S+)"
"""Matches a command that may run a shell script. Group 1 is the script's path."""

# Parsing time is quadratic in the length of a pipeline.
_MAX_PIPE_CHARACTERS = 256
_LOGICAL_LINE = rf"(?s)(?:(?:\\.|[^\n|])*+\|{{0,2}}+){{1,{_MAX_PIPE_CHARACTERS}}}\n?"
_BRACKET_RUN = r"[][()<]{64,}"
"""The parser recovers from such a syntax error in quadratic time."""

_OPERATORS = frozenset({"&&", "||", "|", "|&", "&", ";", ";;"})
_COMMAND_KINDS = frozenset({"command", "declaration_command", "unset_command", "ERROR"})
_ATOMIC_KINDS = frozenset(
    {
        "arithmetic_expansion",
        "brace_expression",
        "command_name",
        "command_substitution",
        "concatenation",
        "expansion",
        "heredoc_body",
        "herestring_redirect",
        "process_substitution",
        "simple_expansion",
        "string",
        "test_command",
        "variable_assignment",
    }
)


class ShellCommand(NamedTuple):
    """The part of a script between two control operators."""

    text: str
    """The source, with keywords, parentheses and redirections, and without comments."""
    previous_operator: str
    """`&&`, `||`, `|`, `|&`, `&`, `;`, `;;`, a newline, or "" at the start of the script."""
    next_operator: str


class _TokenRole(Enum):
    WORD = auto()
    OPERATOR = auto()
    OTHER = auto()


class _Token(Struct, frozen=True):
    role: _TokenRole
    text: str
    start: int
    node: SgNode | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split_commands(script: str) -> list[ShellCommand]:
    """Return the commands of `script` in source order, in linear time.

    A syntax error affects only its own line. Comments and here-documents are not commands.
    """
    commands: list[ShellCommand] = []
    operator = ""
    for is_operator, group in groupby(_tokenize_script(script), key=_is_operator):
        tokens = list(group)
        if is_operator:
            # A newline after `&&` only continues the list.
            operator = tokens[0].text
            if commands:
                commands[-1] = commands[-1]._replace(next_operator=operator)
        else:
            text = script[tokens[0].start : tokens[-1].end].replace("\\\n", " ")
            commands.append(ShellCommand(text, operator, ""))
    return commands


def split_words(command: str) -> list[str]:
    """Return the assignments and words of one command, with quotes and without redirections."""
    return [
        token.text
        for token in _tokenize_script(command)
        if token.role is _TokenRole.WORD
        or (token.node and token.node.kind() in ("variable_assignment", "test_command"))
    ]


def edit_arguments(
    script: str,
    program: Sequence[str],
    *,
    add: Sequence[str] = (),
    remove: Collection[str] = (),
    launchers: Collection[str] = (),
) -> str:
    """Return `script` with arguments added to and removed from every invocation of `program`.

    `program` is an executable's name and its subcommand, if any. It is recognized at the start of
    a command, and after `-m`, `run`, `xargs` or one of `launchers`.
    """
    if program[0] not in script:
        return script
    replacements: dict[_Token, str] = {}
    for _, group in groupby(_tokenize_script(script), key=_is_operator):
        tokens = list(group)
        words = [token for token in tokens if token.role is _TokenRole.WORD]
        for token in tokens:
            for nested in _find_nested_scripts(token, words):
                edited = edit_arguments(
                    nested, program, add=add, remove=remove, launchers=launchers
                )
                replacements[token] = replacements.get(token, token.text).replace(nested, edited)
        index = _find_arguments([unquote_word(word.text) for word in words], program, launchers)
        if index is not None:
            replacements[words[index - 1]] = " ".join([words[index - 1].text, *add])
            replacements |= {
                word: "" for word in words[index:] if unquote_word(word.text) in remove
            }
    for token in sorted(replacements, key=lambda token: -token.start):
        prefix = script[: token.start]
        if not replacements[token]:
            prefix = prefix.rstrip(" ")
        script = prefix + replacements[token] + script[token.end :]
    return script


def _find_arguments(
    words: list[str], program: Sequence[str], launchers: Collection[str]
) -> int | None:
    """Return the index of the first argument of `program`, or None if `words` do not run it."""
    expects_program = True
    for index, word in enumerate(words):
        end = index + len(program)
        if expects_program and [word.rpartition("/")[2], *words[index + 1 : end]] == list(program):
            return end
        is_launcher = word in ("-m", "run", "xargs") or word in launchers
        expects_program = is_launcher or (expects_program and bool(re.match(r"--|\w+=", word)))
    return None


def _find_nested_scripts(token: _Token, words: list[_Token]) -> list[str]:
    """Return the scripts in `token`: command substitutions, or the argument of `sh -c`."""
    prefix = " ".join(word.text for word in words[:2])
    if words[2:3] == [token] and re.fullmatch(r"\S*sh -\w*c", prefix):
        return [unquote_word(token.text)]
    substitutions = token.node.find_all(kind="command_substitution") if token.node else ()
    return [node.text()[1:-1].removeprefix("(") for node in substitutions]


def _is_operator(token: _Token) -> bool:
    return token.role is _TokenRole.OPERATOR


def unquote_word(word: str) -> str:
    if len(word) > 1 and word[0] == word[-1] in "'\"" and word[0] not in word[1:-1]:
        return word[1:-1]
    # The run time of `shlex` is quadratic in the length of `word`.
    if len(word) < 1000 and re.search(r"""['"\\]""", word):
        with suppress(ValueError):
            return " ".join(shlex.split(word))
    return word


def _tokenize_script(script: str) -> Iterator[_Token]:
    """Yield the tokens of `script` without comments and here-document bodies."""
    # The parser needs valid UTF-8. Replacing each lone surrogate with `?` preserves offsets.
    script = script.encode(errors="replace").decode()
    script = re.sub(_BRACKET_RUN, lambda run: " " * len(run[0]), script)
    position = 0
    for root in _parse_script(script):
        for node, role in _walk_nodes(root):
            text = node.text().strip()
            # Search for the text instead of calling `SgNode.range`, which takes linear time.
            start = script.find(text, position)
            if "\n" in script[position:start].replace("\\\n", ""):
                yield _Token(_TokenRole.OPERATOR, "\n", position)
            position = start + len(text)
            if text and node.kind() not in ("comment", "heredoc_body", "heredoc_end"):
                yield _Token(role, text, start, node)


def _parse_script(script: str) -> Iterator[SgNode]:
    """Yield the syntax tree of `script`, or one tree per line if that cannot be built."""
    if script.count("|") <= _MAX_PIPE_CHARACTERS:
        root = SgRoot(script, "bash").root()
        if root.find(kind="ERROR") is None:
            yield root
            return
    for line in re.findall(_LOGICAL_LINE, script):
        yield SgRoot(line, "bash").root()


def _walk_nodes(root: SgNode) -> Iterator[tuple[SgNode, _TokenRole]]:
    stack = [(root, False)]
    while stack:
        node, is_word = stack.pop()
        kind = node.kind()
        if kind in _OPERATORS:
            yield node, _TokenRole.OPERATOR
        elif kind in _ATOMIC_KINDS or node.is_leaf():
            is_word &= kind not in ("variable_assignment", "herestring_redirect")
            yield node, _TokenRole.WORD if is_word else _TokenRole.OTHER
        else:
            children = node.children()
            first_word_index = 0 if kind in _COMMAND_KINDS else len(children)
            if kind == "file_redirect":
                # The grammar attaches the arguments that follow a redirection to it.
                first_word_index = 3 if children[0].kind() == "file_descriptor" else 2
            for index in reversed(range(len(children))):
                stack.append((children[index], index >= first_word_index))
