"""The messages of shells and Make, and the recipes that Make runs."""

import re
from itertools import takewhile

from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import ChildScript, OutputDialect
from gate.support.process import ProcessResult

_MAKE_ERROR = r"(?m)^g?make\S*: \*\*\* \[([^:\n]+):(\d{1,9}): (.+)\] Error"

OUTPUT_DIALECT = OutputDialect(
    missing_executable_patterns=(
        r".*: (\S+): (?:command )?not found",
        r"(?:.*: )?command not found: (\S+)",
        r"(?:\S*env|g?make(?:\[\d+\])?): ['‘]?([^\s'’]+)['’]?: No such file or directory",
        r".*: (\S*bin/\S+): No such file or directory",
    ),
    exit_127_patterns=(r"\] Error 127$",),
    trailer_patterns=(r"g?make\S*: (?:\*\*\*|Leaving)",),
    junit_file_extensions=("php", "exs", "dart", "bats", "feature"),
)


def resolve_make_recipe(
    step: str, process: ProcessResult, paths: PathResolver
) -> ChildScript | None:
    """Return the failed recipe, from the line that Make's error message names."""
    error = re.search(_MAKE_ERROR, process.output[-5000:])
    if not error:
        return None
    makefile, line_number, failed_target = error.groups()
    lines = paths.read_text(makefile).split("\n")[int(line_number) - 1 :]
    recipe = "\n".join(takewhile(lambda line: line[:1] in ("\t", "#", ""), lines))
    goals = [word for word in step.split()[1:] if re.fullmatch(r"\w[\w./-]*", word)]
    is_last_goal = not goals or goals[-1] == failed_target
    return ChildScript(recipe, has_pending_tasks=not (recipe and is_last_goal))
