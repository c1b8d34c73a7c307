"""Parses the files in which Python projects declare dependencies."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from gate.model.manifest import CodeSource, Manifest, SourceKind, normalize_package_name
from gate.plugins.manifests import LockFiles, ManifestParser
from gate.support.config_files import as_list, as_strings, get_table, load_config
from gate.support.documents import decode_text
from gate.support.errors import GateError

_REQUIREMENT = r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:[\[<>=!~;@(#\\]|$)"
_URL_REQUIREMENT = r"#egg=([\w.-]+)|\bgit\+\S*/([\w-]+)"
_INDEX_OPTION = r"(?m)^(?:--extra-index-url|--index-url|-i|--find-links)[ =]+(\S+)"
_REQUIREMENTS_VARIABLE = r"(?i)(?<!python_)require|dep|extra"


def list_requirement_lists(document: dict[str, Any]) -> list[Any]:
    """Return the lists of requirements in a pyproject.toml that a lock file covers."""
    project, tool = get_table(document, "project"), get_table(document, "tool")
    return [
        project.get("dependencies"),
        get_table(tool, "uv").get("dev-dependencies"),
        *get_table(project, "optional-dependencies").values(),
        *get_table(document, "dependency-groups").values(),
        *get_table(tool, "pdm", "dev-dependencies").values(),
    ]


def list_poetry_tables(poetry: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the tables of dependencies in the table `tool.poetry`."""
    groups = (poetry, *get_table(poetry, "group").values())
    return [get_table(poetry, "dev-dependencies"), *(get_table(g, "dependencies") for g in groups)]


def _parse_pyproject(data: bytes, path: str) -> Manifest:
    document = load_config(data, path)
    project, tool = get_table(document, "project"), get_table(document, "tool")
    poetry, uv = get_table(tool, "poetry"), get_table(tool, "uv")
    requirement_lists = list_requirement_lists(document)
    for environment in get_table(tool, "hatch", "envs").values():
        requirement_lists += map(get_table(environment).get, ("dependencies", "extra-dependencies"))

    requirements = [line for lines in requirement_lists for line in as_strings(lines)]
    for table in (get_table(tool, "pixi", "dependencies"), *list_poetry_tables(poetry)):
        requirements += table
    indexes = [*as_list(uv.get("index")), *as_list(poetry.get("source"))]
    return Manifest(
        name=normalize_package_name(str(project.get("name") or poetry.get("name") or "")),
        dependencies=_extract_names(requirements),
        provided=_extract_names(as_strings(get_table(document, "build-system").get("requires"))),
        sources=_create_sources(str(get_table(index).get("url")) for index in indexes),
        is_complete=bool(project or poetry or any(requirement_lists)),
    )


def _parse_requirements(data: bytes, path: str) -> Manifest:
    text = decode_text(data, path)
    names = _extract_names(text.split("\n"))
    if "# via" in text:  # It is compiled from another file, so it is a lock file.
        return Manifest(provided=names)
    return Manifest(dependencies=names, sources=_create_sources(re.findall(_INDEX_OPTION, text)))


def _parse_ini(data: bytes, path: str) -> Manifest:
    sections = load_config(data, path, "ini")
    options = get_table(sections, "options")
    extras = get_table(sections, "options.extras_require").values()
    requirements = "\n".join([options.get("install_requires", ""), *extras])
    tox_requirements = "\n".join(section.get("deps", "") for section in sections.values())
    return Manifest(
        name=normalize_package_name(get_table(sections, "metadata").get("name", "")),
        dependencies=_extract_names(requirements.split("\n")),
        provided=_extract_names(line.rpartition(": ")[2] for line in tox_requirements.split("\n")),
        is_complete=bool(options),
    )


def _parse_pipfile(data: bytes, path: str) -> Manifest:
    document = load_config(data, path, "toml")
    names = [*get_table(document, "packages"), *get_table(document, "dev-packages")]
    return Manifest(dependencies=_extract_names(names))


def _parse_conda_environment(data: bytes, path: str) -> Manifest:
    entries = as_list(load_config(data, path).get("dependencies"))
    lines = [line for entry in entries for line in as_strings(get_table(entry).get("pip") or entry)]
    names = _extract_names(line.rpartition("::")[2] for line in lines)
    return Manifest(dependencies=names, is_complete=bool(entries))


def _parse_setup_py(data: bytes, path: str) -> Manifest:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(decode_text(data, path))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise GateError(f"{path}: {error}") from error
    values = [
        node.value
        for node in ast.walk(module)
        if isinstance(node, ast.keyword | ast.Assign)
        and re.search(_REQUIREMENTS_VARIABLE, _get_target_name(node))
    ]
    return Manifest(
        dependencies=_extract_names(text for value in values for text in _find_list_strings(value)),
        provided=_extract_names(_find_list_strings(module)),
        is_complete=any(isinstance(value, ast.List | ast.Tuple) for value in values),
    )


def _get_target_name(node: ast.keyword | ast.Assign) -> str:
    return node.arg or "" if isinstance(node, ast.keyword) else getattr(node.targets[0], "id", "")


def _find_list_strings(root: ast.AST) -> Iterator[str]:
    """Yield the string literals that are elements of a list or tuple under `root`."""
    for node in ast.walk(root):
        if isinstance(node, ast.List | ast.Tuple):
            yield from as_strings([e.value for e in node.elts if isinstance(e, ast.Constant)])


def _extract_names(requirements: Iterable[str]) -> frozenset[str]:
    names = set()
    for line in requirements:
        if match := re.match(_REQUIREMENT, line) or re.search(_URL_REQUIREMENT, line[:500]):
            names.add(normalize_package_name(match[match.lastindex or 0]))
    return frozenset(names - {"python"})


def _create_sources(urls: Iterable[str]) -> dict[CodeSource, str]:
    return {CodeSource(SourceKind.PACKAGE_INDEX, url): url for url in urls}


_PRIMARY_PARSERS = (
    ManifestParser(r"pyproject\.toml", _parse_pyproject),
    ManifestParser(r"setup\.py", _parse_setup_py),
    ManifestParser(r"setup\.cfg", _parse_ini),
    ManifestParser(r"Pipfile", _parse_pipfile),
    ManifestParser(
        r"(?:[^/]*requirements|requirements/)[^/]*\.(?:txt|in)",
        _parse_requirements,
        subdirectory="requirements",
    ),
)
PATTERNS = tuple(parser.pattern for parser in _PRIMARY_PARSERS)
PARSERS = (
    *_PRIMARY_PARSERS,
    # These files can also declare packages, but do not have the manifest role.
    ManifestParser(r"tox\.ini", _parse_ini),
    ManifestParser(r"environment\.ya?ml", _parse_conda_environment),
    ManifestParser(r"[^/]+requirements/[^/]*\.(?:txt|in)", _parse_requirements),
)
LOCK_FILES = LockFiles(
    ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pixi.lock")
)
