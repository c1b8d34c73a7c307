"""Writes the input of `hooks/javascript/probed_sources.cjs`."""

import json
import posixpath
from collections import defaultdict
from contextlib import suppress

from gate.model.tracing import ProbePlan
from gate.model.tree import FileTree, walk_up
from gate.plugins.run_context import RunContext
from gate.support.code_text import compile_regex

_SCRIPT = r"\.[cm]?js$"
_COMMITTED_BUILD_OUTPUT = r"^(?:(?!src/|lib/|tests?/)[^/]+/)*dist/"


def write_probes(context: RunContext, probes: ProbePlan) -> None:
    paths = sorted({s.path for s in probes.statements if s.runtime == "javascript"})
    if not paths:
        return
    root, tree, directory = context.paths.root, context.paths.tree, context.scratch_directory
    files = {}
    paths_by_package = defaultdict(list)
    for index, path in enumerate(paths):
        source = directory / f"javascript-source-{index}.json"
        source.write_text(json.dumps([tree.read_text(path), probes.probed_sources[path]]))
        files[str(root / path)] = {"path": path, "source": str(source)}
        paths_by_package[_find_package(path, tree)].append(path)
    packages = [
        {"directory": f"{root / package}/", "name": _read_name(package, tree), "paths": members}
        for package, members in paths_by_package.items()
    ]
    index_text = json.dumps({"root": str(root), "files": files, "packages": packages})
    (directory / "javascript-probes.json").write_text(index_text)
    # The hook takes every other module in a changed file's package for build output.
    is_script = compile_regex(_SCRIPT).search
    is_build_output = compile_regex(_COMMITTED_BUILD_OUTPUT).search
    sources = (path for path in tree.paths if is_script(path) and not is_build_output(path))
    (directory / "javascript-sources").write_text("\0".join(["", *sources, ""]), errors="replace")
    # This cache compares only modification times, so a later run would load the probes.
    context.environment["BABEL_DISABLE_CACHE"] = "1"


def _find_package(path: str, tree: FileTree) -> str:
    directories = walk_up(posixpath.dirname(path))
    return next((d for d in directories if _read_name(d, tree)), "")


def _read_name(package: str, tree: FileTree) -> str | None:
    with suppress(ValueError, TypeError, KeyError):
        return str(json.loads(tree.read_text(posixpath.join(package, "package.json")))["name"])
    return None
