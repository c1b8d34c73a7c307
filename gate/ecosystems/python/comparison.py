"""Python's test settings, runner hooks and doctests."""

import ast
from collections.abc import Iterator

from gate.model.change import FileVersion
from gate.plugins.comparison import ComparisonSupport, InlineTestContext, SettingsKeys

type _Scope = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_DOCTEST_PROMPT = ">>>"
_PYPROJECT_KEYS = SettingsKeys(
    tests=(
        "tool.pytest", "tool.tox", "tool.hatch.envs", "tool.poe", "tool.pdm.scripts",
        "project.entry-points.pytest11",
    ),
    dependencies=(
        "project.dependencies", "project.optional-dependencies", "dependency-groups", "tool.uv",
        "tool.poetry.dependencies", "tool.poetry.group", "tool.poetry.dev-dependencies",
    ),
)  # fmt: skip


def _merge_doctests(
    code: FileVersion | None, tests: FileVersion | None, context: InlineTestContext
) -> str | None:
    if not (code and tests and code.path.endswith(".py") and _DOCTEST_PROMPT in tests.read_text()):
        return None
    try:
        module = ast.parse(code.read_text())
        test_scopes = dict(_iter_scopes(ast.parse(tests.read_text())))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    is_modified = False
    for name, scope in _iter_scopes(module):
        current = ast.get_docstring(scope)
        replacement = name in test_scopes and ast.get_docstring(test_scopes[name])
        _, prompt, examples = (replacement or "").partition(_DOCTEST_PROMPT)
        if prompt and prompt + examples not in (current or ""):
            docstring_count = 0 if current is None else 1
            scope.body[:docstring_count] = test_scopes[name].body[:1]
            is_modified = True
    return ast.unparse(module) if is_modified and context.is_configured("doctest") else None


def _iter_scopes(scope: _Scope, name: str = "") -> Iterator[tuple[str, _Scope]]:
    yield name, scope
    for child in scope.body:
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from _iter_scopes(child, f"{name}.{child.name}")


COMPARISON = ComparisonSupport(
    settings_keys={"pyproject.toml": _PYPROJECT_KEYS},
    build_scripts=(r"setup\.cfg",),
    recipe_files={"tox": ("tox.ini",)},
    runner_hooks=(r"(?:sitecustomize|usercustomize|pytest|unittest)\.py",),
    global_effects=(r"(?:setattr|sys\.modules|pytest_plugins)\b", r"[\w.]*patch\b"),
    package_files=("__init__.py",),
    merge_inline_tests=_merge_doctests,
)
