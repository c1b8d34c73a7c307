"""The messages of npm, pnpm and Yarn, and the package scripts that they run."""

import json
import re

from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import ChildScript, OutputDialect
from gate.support.process import ProcessResult

_SCRIPT_INVOCATION = (
    r"(?:npm|pnpm|yarn|bun(?= run )) (?:-\S+ )*(?:run(?:-script)? )?(?:-\S+ )*([\w:.-]+)"
)

OUTPUT_DIALECT = OutputDialect(
    missing_tool_patterns=(
        r'npm (?:error|ERR!) npx canceled due to missing packages.*\["(@?[^@"]+).*',
        r'.*ERR_PNPM_\w+\s+Command "(.+)" not found',
    ),
    trailer_patterns=(r"npm (?:error|ERR!|notice)(?! npx)", r"info ", r"error Command failed"),
    dependency_directories=("node_modules",),
    junit_file_extensions=tuple(
        prefix + extension for prefix in ("", "c", "m") for extension in ("js", "jsx", "ts", "tsx")
    ),
)


def resolve_package_script(
    step: str, _process: ProcessResult, paths: PathResolver
) -> ChildScript | None:
    """Return the script that `step` names, with its `pre` and `post` scripts."""
    invocation = re.match(_SCRIPT_INVOCATION, step)
    if not invocation:
        return None
    names = (prefix + invocation[1] for prefix in ("pre", "", "post"))
    try:
        scripts = json.loads(paths.read_text("package.json"))["scripts"]
        return ChildScript("\n".join(scripts.get(name, "") for name in names))
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return None
