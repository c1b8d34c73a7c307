"""Finds the HTTP routes that the base serves and the head does not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from gate.analysis.context import AnalysisContext
from gate.analysis.declarations import url_paths
from gate.analysis.declarations.routes import HTTP_METHODS
from gate.analysis.declarations.url_paths import Segments
from gate.analysis.references.index import is_standalone_program
from gate.analysis.symbols.strings import UNKNOWN
from gate.model.change import FileChange
from gate.model.facts.declarations import GapKind
from gate.model.facts.references import ApiBreak, ApiBreakKind, Location
from gate.plugins.declarations import Route
from gate.support.code_text import compile_regex

_QUOTED_PATH = r"""["'`](/?[\w/:<>{}.*-]+)["'`]"""


def find_removed_routes(context: AnalysisContext) -> Iterator[ApiBreak]:
    """Reading the routes searches both trees, so it is done only if routing code was removed."""
    files = [f for f in context.references.production_files if _may_remove_route(context, f)]
    languages = {context.index.get_language(file.path) for file in files}
    for ecosystem in context.registry.ecosystems:
        if languages.isdisjoint(ecosystem.languages):
            continue
        create_finder = ecosystem.declaration_finder
        if old_routes := list(create_finder(context.base_sources).find_routes()):
            new_routes = list(create_finder(context.head_sources).find_routes())
            yield from _compare_routes(context, old_routes, new_routes)


def _may_remove_route(context: AnalysisContext, file: FileChange) -> bool:
    language = context.index.get_language(file.path)
    if not (file.old and language and language.api):
        return False
    if compile_regex(language.api.route_path).search(file.old.path):
        return True
    deleted_text = "\n".join(context.index.get_deleted_lines(file))
    return bool(compile_regex(language.api.route_code).search(deleted_text))


def _compare_routes(
    context: AnalysisContext, old_routes: list[Route], new_routes: list[Route]
) -> Iterator[ApiBreak]:
    old_methods, new_methods = _count_methods(old_routes), _count_methods(new_routes)
    # Only a route that the change adds can replace another: the rest were served beside it.
    added_methods = {
        path: set(added)
        for path, methods in new_methods.items()
        if (added := methods - old_methods.get(path, Counter()))
    }
    computed_paths = list(filter(url_paths.is_computed, added_methods))
    unparsed_literals = _find_unparsed_literals(context, new_routes)

    reported_sites = set()
    for route in old_routes:
        segments = url_paths.split_segments(route.url_path)
        is_computed = url_paths.is_computed(segments)
        is_identified = not is_computed or url_paths.has_literal_suffix(segments)
        is_served = route.defect is not GapKind.UNMOUNTED and is_identified
        is_production = context.references.is_production_code(route.path)
        if not (is_served and is_production) or is_standalone_program(route.path):
            continue
        methods = set(route.methods) - new_methods.get(segments, Counter()).keys()
        for path in added_methods if is_computed else computed_paths:
            if methods and url_paths.may_be_equal(path, segments):
                methods -= added_methods[path]
        # A route that accepts every method can be narrowed to those that its handler supports.
        accepts_any_method = len(route.methods) == len(HTTP_METHODS)
        if not methods or (accepts_any_method and segments in new_methods):
            continue
        first_line = route.code.partition("\n")[0]
        literals = compile_regex(_QUOTED_PATH).findall(first_line)[:1]
        if (
            unparsed_literals.isdisjoint(literals)
            and (route.path, route.line) not in reported_sites
        ):
            reported_sites.add((route.path, route.line))
            url_path = url_paths.format_path(route.url_path)
            name = url_path if accepts_any_method else f"{'|'.join(sorted(methods))} {url_path}"
            file_path = context.change.renames.get(route.path, route.path)
            yield ApiBreak(ApiBreakKind.ROUTE_REMOVED, name, Location(file_path, None, first_line))


def _count_methods(routes: Iterable[Route]) -> dict[Segments, Counter[str]]:
    """Count the routes of each path and method."""
    counts: dict[Segments, Counter[str]] = defaultdict(Counter)
    for route in routes:
        # The prefix of an unmounted router is unknown: it may be mounted in an unsupported way.
        prefix = (UNKNOWN,) if route.defect is GapKind.UNMOUNTED else ()
        counts[(*prefix, *url_paths.split_segments(route.url_path))].update(route.methods)
    return counts


def _find_unparsed_literals(context: AnalysisContext, routes: Iterable[Route]) -> set[str]:
    """Return the paths in new lines that no known route contains, as in a table of routes."""
    find_literals = compile_regex(_QUOTED_PATH).findall
    files = context.references.production_files
    lines = (line for file in files for line in context.index.get_new_lines(file).values())
    parsed_literals = {literal for route in routes for literal in find_literals(route.code)}
    return set(find_literals("\n".join(lines))) - parsed_literals
