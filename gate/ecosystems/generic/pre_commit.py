"""The commands that a project's pre-commit hooks run."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from gate.model.scripts import Script
from gate.model.tree import walk_up
from gate.plugins.project import Project
from gate.plugins.scripts import Hook, ScriptCatalog
from gate.support.config_files import as_list, as_strings, get_table

_CONFIG_FILE = ".pre-commit-config.yaml"
_MAX_TARGETS = 20
_AUTOFIX_OPTIONS = (
    "--fix", "--write", "-w", "--exit-non-zero-on-fix", "--show-fixes", "--unsafe-fixes",
)  # fmt: skip
_AUTOMATIC_STAGES = {"commit", "pre-commit", "push", "pre-push"}
_TYPE_PATTERNS = {"python": r"\.py$", "pyi": r"\.pyi$", "go": r"\.go$", "rust": r"\.rs$"}


def iter_hooks(config: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yield each hook with the entry of its repository."""
    for repository in map(get_table, as_list(config.get("repos"))):
        for hook in as_list(repository.get("hooks")):
            yield repository, get_table(hook)


def list_hook_scripts(project: Project, catalog: ScriptCatalog) -> Iterator[Script]:
    if project.directory != "." or not project.has_any(_CONFIG_FILE):
        return
    config = project.read_document(_CONFIG_FILE)
    for repository, settings in iter_hooks(config):
        stages = as_strings(settings.get("stages", config.get("default_stages", "commit")))
        is_local = repository.get("repo") == "local"
        hook = (
            _create_local_hook(settings) if is_local else catalog.hooks.get(str(settings.get("id")))
        )
        if not hook or _AUTOMATIC_STAGES.isdisjoint(stages):
            continue
        targets = _list_targets(project, hook, settings, config)
        if targets is not None:
            arguments = as_strings(settings.get("args", list(hook.default_arguments)))
            words = [*hook.command.split(" "), *map(shlex.quote, (*arguments, *targets))]
            command = " ".join(word for word in words if word not in _AUTOFIX_OPTIONS)
            text = f"{_format_install(hook, repository, settings)}\n{command}"
            yield Script(text, _CONFIG_FILE, f"{_CONFIG_FILE}:{settings.get('id')}")


def _create_local_hook(settings: dict[str, Any]) -> Hook:
    types = as_strings(settings.get("types")) + as_strings(settings.get("types_or"))
    file_pattern = "|".join(_TYPE_PATTERNS[name] for name in types if name in _TYPE_PATTERNS)
    return Hook(str(settings.get("entry")).strip(), file_pattern)


def _format_install(hook: Hook, repository: dict[str, Any], settings: dict[str, Any]) -> str:
    version = re.fullmatch(r"v?(\d+(?:\.\d+)+)", str(repository.get("rev")))
    if not hook.install:
        return ""
    install = hook.install.format(version=version[1] if version else "*").removesuffix("==*")
    return f"{install} {shlex.join(as_strings(settings.get('additional_dependencies')))}"


def _list_targets(
    project: Project, hook: Hook, settings: dict[str, Any], config: dict[str, Any]
) -> list[str] | None:
    """Return the fewest files and directories that contain exactly the files that `hook` gets.

    Return None if it gets no file, or if more than `_MAX_TARGETS` paths are needed.
    """
    if not settings.get("pass_filenames", hook.passes_files):
        return []
    try:
        includes = [re.compile(str(scope.get("files", ""))) for scope in (config, settings)]
        excludes = [re.compile(str(scope.get("exclude", "^$"))) for scope in (config, settings)]
    except re.error:
        return None
    included = []
    partial_directories: set[str] = set()
    for path in filter(re.compile(hook.file_pattern).search, project.tree.paths):
        if all(r.search(path) for r in includes) and not any(r.search(path) for r in excludes):
            included.append(path)
        else:
            partial_directories.update(walk_up(path))
    targets = {
        [ancestor for ancestor in walk_up(path) if ancestor not in partial_directories][-1] or "."
        for path in included
    }
    return sorted(targets) if 0 < len(targets) <= _MAX_TARGETS else None
