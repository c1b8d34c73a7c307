"""Tries a parser in a subprocess, because a grammar's scanner may abort the process."""

from functools import lru_cache
from pathlib import Path

import ast_grep_py

from gate.support.process import run_isolated_python


@lru_cache(maxsize=16)
def crashes_parser(text: str, parser: str) -> bool:
    """This starts an interpreter, so call it only for a `text` that may reach a scanner's limit."""
    script = (
        "from ast_grep_py import SgRoot; "
        f"SgRoot(sys.stdin.buffer.read().decode(), {parser!r}).root()"
    )
    import_directory = Path(ast_grep_py.__file__).parents[1]
    return not run_isolated_python(script, import_directory, text.encode(errors="replace"))
