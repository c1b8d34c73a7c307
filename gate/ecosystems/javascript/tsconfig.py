"""Reads the tsconfig options that map non-relative imports to paths."""

from collections.abc import Iterator
from posixpath import dirname, join, normpath

from msgspec import Struct

from gate.model.tree import FileTree
from gate.support.config_files import as_strings, get_table, load_config
from gate.support.errors import GateError

_MAX_EXTENDED_FILES = 10


class PathAliases(Struct, frozen=True):
    base_url: str | None
    paths: dict[str, list[str]]
    has_root_dirs: bool

    def expand_module(self, module: str) -> Iterator[str]:
        """Yield the targets of each pattern in `paths` that matches `module`."""
        for pattern, targets in self.paths.items():
            prefix, wildcard, suffix = pattern.partition("*")
            matches_wildcard = wildcard and module.startswith(prefix) and module.endswith(suffix)
            if module == pattern or matches_wildcard:
                captured = module.removeprefix(prefix).removesuffix(suffix)
                yield from (normpath(target.replace("*", captured)) for target in targets)


def read_path_aliases(tree: FileTree, path: str) -> PathAliases:
    """Read the tsconfig at `path`, and those that it extends. Paths are relative to the root."""
    base_url, paths, paths_directory, has_root_dirs = None, None, "", False
    pending = [path]
    for _ in range(_MAX_EXTENDED_FILES):
        if not pending:
            break
        path = pending.pop()
        data = tree.read(path) or tree.read(f"{path}.json") or b""
        try:
            document = load_config(data, path, "json")
        except GateError:
            continue
        options, directory = get_table(document, "compilerOptions"), dirname(path)
        has_root_dirs |= "rootDirs" in options
        if base_url is None and "baseUrl" in options:
            base_url = normpath(join(directory, str(options["baseUrl"])))
        if paths is None and "paths" in options:
            paths, paths_directory = get_table(options, "paths"), directory
        pending += [normpath(join(directory, name)) for name in as_strings(document.get("extends"))]
    resolved_paths = {
        pattern: [join(base_url or paths_directory, target) for target in as_strings(targets)]
        for pattern, targets in (paths or {}).items()
    }
    return PathAliases(base_url, resolved_paths, has_root_dirs)
