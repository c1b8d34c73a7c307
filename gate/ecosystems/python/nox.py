"""The commands that the sessions of `noxfile.py` run. The file is parsed, and never executed."""

import ast
import re
import shlex
from collections.abc import Iterator

from gate.model.scripts import UNKNOWN_VALUE, Invocation, Script
from gate.plugins.project import Project
from gate.plugins.scripts import ScriptCatalog

_NOXFILE = "noxfile.py"
_SPECIAL_SESSION = r"doc|release|publish|deploy|bench|downstream|update"
_METHOD_PREFIXES = {"install": "pip install ", "run": "", "run_install": "", "run_always": ""}


def list_nox_scripts(project: Project, _catalog: ScriptCatalog) -> Iterator[Script]:
    if project.has_any(_NOXFILE):
        path = project.resolve_path(_NOXFILE)
        yield Script("nox", path, path, project.directory)


def resolve_nox_sessions(invocation: Invocation, project: Project) -> list[Script] | None:
    if invocation.words[0] != "nox":
        return None
    try:
        module = ast.parse(project.read_text(_NOXFILE))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    option = re.search(r""" (?:-s|-e|--sessions?)[ =]['"]?(\w+(?: \w+)*)""", invocation.text)
    sessions = dict(_find_sessions(module, option[1].split() if option else None))
    path = project.resolve_path(_NOXFILE)
    return [
        Script(text, path, f"{path}:{name}", project.directory)
        for name, function in sessions.items()
        if not re.search(_SPECIAL_SESSION, name)
        for text in _list_commands(function, module)
    ]


def _find_sessions(
    module: ast.Module, names: list[str] | None
) -> Iterator[tuple[str, ast.FunctionDef]]:
    """Yield the sessions in `names`, or the default sessions if it is None."""
    if names is None and (defaults := _find_assigned_value(module, "nox.options.sessions")):
        names = list(_evaluate_arguments(ast.Starred(defaults), module))
    for function in (node for node in module.body if isinstance(node, ast.FunctionDef)):
        for decorator in map(ast.unparse, function.decorator_list):
            if re.match(r"(?:\w+\.)?session\b", decorator):
                custom_name = re.search(r"\bname='([^']+)'", decorator)
                name = custom_name[1] if custom_name else function.name
                if "default=False" not in decorator if names is None else name in names:
                    yield name, function


def _list_commands(function: ast.FunctionDef, module: ast.Module) -> Iterator[str]:
    """Yield the unconditional calls of `session.install` and `session.run` as shell commands."""
    for statement in function.body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(), method), arguments)):
                words = [word for a in arguments for word in _evaluate_arguments(a, module)]
                text = " ".join(w if w == UNKNOWN_VALUE else shlex.quote(w) for w in words)
                if method in _METHOD_PREFIXES:
                    yield _METHOD_PREFIXES[method] + text
                elif method in ("chdir", "cd"):
                    return


def _evaluate_arguments(node: ast.expr, module: ast.Module, depth: int = 0) -> Iterator[str]:
    """Yield the strings that `node` passes, if `session.posargs` is empty."""
    match node:
        case ast.Constant(str(value)):
            yield value
        case ast.Attribute(attr="posargs"):
            pass
        case ast.Starred(inner) | ast.BoolOp(ast.Or(), [ast.Attribute(attr="posargs"), inner]):
            yield from _evaluate_arguments(inner, module, depth)
        case ast.List(items) | ast.Tuple(items):
            yield from (word for i in items for word in _evaluate_arguments(i, module, depth))
        case ast.Name(name) if not depth and (assigned := _find_assigned_value(module, name)):
            yield from _evaluate_arguments(assigned, module, depth + 1)
        case _:
            yield UNKNOWN_VALUE


def _find_assigned_value(module: ast.Module, target: str) -> ast.expr | None:
    assignments = (node for node in module.body if isinstance(node, ast.Assign))
    return next((a.value for a in assignments if ast.unparse(a.targets[0]) == target), None)
