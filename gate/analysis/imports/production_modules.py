"""Finds the changed modules whose paths suggest tests, but which are production code.

Examples are `openapi_spec.py`, `models/ab_test.rb`, and a subpackage named `tests` that production
code imports.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from posixpath import basename, dirname, join, splitext

from gate.analysis.imports.environment import ImportEnvironment
from gate.model.change import Change
from gate.model.roles import is_doc, is_workflow
from gate.model.tree import FileTree
from gate.plugins.registry import Registry
from gate.support.code_text import compile_regex, has_word
from gate.syntax.outline_parser import read_outline

_TEST_WORD = r"(?i)test|spec|mock|fixture|stories"
_TEST_ONLY_NAME = r"^tests?\."
_KIND_OF_TEST = r"(.+)[_-]tests?"
"""A name such as `ab_test`. A helper has the other order, as in `test_server`."""
_HELPER_WORD = (
    r"(?i)(?:^|[_-])(?:abstract|base|common|conf|create|data|factor|fake|fixture|harness|help|init"
    r"|main|make|mock|render|setup|shared|stub|support|util)"
)
_IMPORT = r"\b(?:import|from|require)\b(?:[^\n(]*\([^)]*|(?:.*\\\n)*.*)"
"""The text of an import that can name a module. It may continue in parentheses or after `\\`."""
_TEST_DIRECTORY = r"(?i)(?:^|[/._-])(?:test|mock|fixture|e2e|specs?\b)|(?-i:Test)"


def find_production_modules(change: Change, registry: Registry) -> frozenset[str]:
    """The base decides for an existing file, so that importing a test helper cannot exempt it."""
    modules: dict[FileTree, set[str]] = defaultdict(set)
    libraries: dict[FileTree, set[str]] = defaultdict(set)
    for file in change.files:
        versions = [v for v in (file.old, file.new) if v and registry.roles.is_test(v.path)]
        if not versions:
            continue
        tree, path = versions[0].tree, versions[0].path
        deciding_versions = versions[:1] if file.status == "modified" else versions
        if all(_may_be_production(v.tree, v.path, registry) for v in deciding_versions):
            modules[tree].add(path)
        if all(_has_only_library_code(v.tree, v.path, registry) for v in versions):
            libraries[tree].add(path)
    found: set[str] = set()
    for tree, paths in modules.items():
        found |= _filter_production_modules(paths, tree, registry)
    for tree, paths in libraries.items():
        found |= _filter_production_libraries(paths - found, tree, registry)
    return frozenset(path for module in found for path in change.by_path[module].paths)


def _filter_production_modules(modules: set[str], tree: FileTree, registry: Registry) -> set[str]:
    """None of `modules` declares a test."""
    misnamed = {path for path in modules if _has_only_ambiguous_name(path, registry)}
    return misnamed | _ImportGraph(tree, registry).filter_imported_by_production(modules - misnamed)


def _has_only_library_code(tree: FileTree, path: str, registry: Registry) -> bool:
    """Return whether nothing but the file name of `path` suggests a test or a test helper."""
    roles, language = registry.roles, registry.get_language(path)
    if _has_test_directory(path) or compile_regex(_TEST_ONLY_NAME).search(basename(path)):
        return False
    if language and compile_regex(language.test_syntax.autoloaded_path).search(path):
        return False
    if not roles.is_production_code(join(dirname(path), f"module{splitext(path)[1]}")):
        return False
    syntax = registry.get_library_syntax(path)
    code = compile_regex(syntax.inline_tests).sub("", tree.read_text(path))
    has_export = compile_regex(syntax.export).search(code)
    return bool(has_export) and not compile_regex(syntax.test_code).search(code)


def _filter_production_libraries(paths: set[str], tree: FileTree, registry: Registry) -> set[str]:
    """Return the `paths` that production code declares, or that no test may use as a helper."""
    files = tree.find_files_containing(map(_get_stem, paths))

    def is_production(path: str) -> bool:
        if declaration := registry.get_library_syntax(path).module_declaration:
            return any(
                dirname(path) in (dirname(file), splitext(file)[0])
                and _is_production(file, registry)
                and _get_stem(path) in compile_regex(declaration).findall(tree.read_text(file))
                for file in files
            )
        users = [file for file in files if _may_use_as_helper(file, path, tree, registry)]
        if _is_named_after_concept(path, tree):
            return all(map(registry.roles.is_test_module, users))
        return not users

    return set(filter(is_production, paths))


def _may_use_as_helper(file: str, module: str, tree: FileTree, registry: Registry) -> bool:
    """Return whether `file` names `module`, and is a script, settings or another module's test."""
    roles, stem = registry.roles, _get_stem(module)
    if stem in basename(file) or is_doc(file) or _is_production(file, registry):
        return False
    is_test_code = roles.is_source(file) or roles.is_test(file) or roles.is_test_settings(file)
    return (is_test_code or is_workflow(file)) and has_word(tree.read_text(file), stem)


def _is_named_after_concept(path: str, tree: FileTree) -> bool:
    """Return whether `path` is named like `ab_test`, and not after a module or a helper's role."""
    name = compile_regex(_KIND_OF_TEST).fullmatch(_get_stem(path))
    if not name or compile_regex(_HELPER_WORD).search(name[1]):
        return False
    return name[1] not in map(_get_stem, tree.directories.get(dirname(path), ()))


def _get_stem(path: str) -> str:
    return basename(path).partition(".")[0]


def _is_production(path: str, registry: Registry) -> bool:
    """A module such as `setupTests.ts` or `testing/index.ts` may serve only tests."""
    if compile_regex(_TEST_WORD).search(basename(path)) or _has_test_directory(path):
        return False
    return registry.roles.is_production_code(path)


def _has_only_ambiguous_name(path: str, registry: Registry) -> bool:
    language = registry.get_language(path)
    is_ambiguous = language and compile_regex(language.test_syntax.ambiguous_path).search(path)
    return bool(is_ambiguous) and not _has_test_directory(path)


def _has_test_directory(path: str) -> bool:
    """Return whether a directory of `path` is named like `tests`, `testing` or `Shop.UnitTests`."""
    return bool(compile_regex(_TEST_DIRECTORY).search(dirname(path)))


def _may_be_production(tree: FileTree, path: str, registry: Registry) -> bool:
    language = registry.get_language(path)
    if not language or registry.roles.is_test(_get_top_directory(path)):
        return False
    syntax = language.test_syntax
    is_autoloaded = compile_regex(syntax.autoloaded_path).search(path)
    return not (is_autoloaded or compile_regex(syntax.declaration).search(tree.read_text(path)))


def _get_top_directory(path: str) -> str:
    """Return the first component of `path` with its slash, or "" for a file at the root."""
    return path[: path.find("/") + 1]


class _ImportGraph:
    def __init__(self, tree: FileTree, registry: Registry) -> None:
        self._tree = tree
        self._registry = registry
        self._is_production = partial(_is_production, registry=registry)
        self._get_outline = cache(partial(read_outline, registry))
        self._environment = ImportEnvironment(tree, registry, self._get_outline)

    def filter_imported_by_production(self, modules: set[str]) -> set[str]:
        """Return the `modules` that production code imports, directly or through other modules."""
        imports: dict[str, set[str]] = defaultdict(set)
        visited, frontier = set(modules), modules
        while frontier:
            for importer, module in self._find_importers(frontier):
                imports[importer].add(module)
            frontier = {path for path in imports.keys() - visited if not self._is_production(path)}
            visited |= frontier
        reached = list(filter(self._is_production, imports))
        for path in reached:
            reached += imports.pop(path, ())
        return modules.intersection(reached)

    def _find_importers(self, modules: set[str]) -> Iterator[tuple[str, str]]:
        """Yield (importer, module) for each import of one of `modules` by a file without tests."""
        tree, get_resolver = self._tree, self._environment.get_resolver
        names_by_resolver = defaultdict(set)
        for path in modules:
            if resolver := get_resolver(path):
                names_by_resolver[resolver].add(basename(resolver.get_module_path(path)))
        for resolver, names in names_by_resolver.items():
            for importer in tree.find_word_candidates(names):
                if get_resolver(importer) is resolver and self._may_import(importer, names):
                    imported = modules & self._resolve_imports(importer)
                    yield from ((importer, path) for path in imported)

    def _may_import(self, path: str, names: set[str]) -> bool:
        """Parsing is slow, and a name such as `test` or `utils` occurs in most files."""
        tree, registry = self._tree, self._registry
        if registry.roles.is_test(path) and not _may_be_production(tree, path, registry):
            return False
        text = "\n".join(compile_regex(_IMPORT).findall(tree.read_text(path)))
        return any(has_word(text, name) for name in names)

    def _resolve_imports(self, path: str) -> set[str]:
        outline = self._get_outline(self._tree, path)
        specifiers: Iterable[str] = (
            specifier
            for statement in (outline.imports if outline else ())
            # In `from package import name`, the name may be a submodule.
            for specifier in (
                statement.module,
                *(f"{statement.module.removesuffix('.')}.{name}" for name in statement.names),
            )
        )
        if not self._registry.roles.is_test(path):
            # Otherwise, a stub in a test directory could stand in for the package that it imitates.
            specifiers = filter(compile_regex(_TEST_WORD).search, specifiers)
        return {file for s in specifiers for file in self._environment.resolve_import(path, s)}
