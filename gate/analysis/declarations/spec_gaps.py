"""Compares each of the task's declarations with what the ecosystems find in the head."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from copy import replace
from functools import cached_property

from gate.analysis.context import AnalysisContext
from gate.analysis.declarations import url_paths
from gate.analysis.declarations.comments import read_without_comments
from gate.analysis.declarations.mentions import find_name_mention, find_path_mention
from gate.analysis.declarations.names import index_model_names, normalize_name
from gate.analysis.declarations.url_paths import Segments
from gate.model.facts.declarations import GapKind, SpecGap
from gate.model.task import Declaration
from gate.plugins.declarations import Model, Route
from gate.support.errors import GateError
from gate.support.formatting import format_count, format_list
from gate.support.patterns import PathPatterns


def find_spec_gaps(context: AnalysisContext) -> tuple[SpecGap, ...]:
    if not (context.task and context.task.declarations):
        return ()
    analyzer = _GapAnalyzer(context, context.task.declarations)
    checks = {
        "endpoint": analyzer.check_endpoint,
        "model": analyzer.check_model,
        "component": analyzer.check_component,
        "file": analyzer.check_file,
    }
    gaps = (checks[declaration.kind](declaration) for declaration in context.task.declarations)
    return tuple(filter(None, gaps))


def _report_missing(declaration: Declaration, evidence: str, mention: str | None = None) -> SpecGap:
    return SpecGap(declaration, GapKind.MISSING, mention or evidence, is_uncertain=bool(mention))


def _report_computed_path(declaration: Declaration, route: Route) -> SpecGap:
    evidence = (
        f"{route.path}:{route.line} serves `{url_paths.format_path(route.url_path)}`, "
        "where `...` is known only at run time."
    )
    # The path is part of the fingerprint, and a missing declaration has none.
    return SpecGap(declaration, GapKind.MISSING, evidence, is_uncertain=True)


class _GapAnalyzer:
    def __init__(self, context: AnalysisContext, declarations: Sequence[Declaration]) -> None:
        self._context = context
        self._tree = context.change.head
        self._model_names = [d.name for d in declarations if d.kind == "model"]
        sources = context.head_sources
        self._finders = [e.declaration_finder(sources) for e in context.registry.ecosystems]

    @cached_property
    def _routes_by_path(self) -> dict[Segments, list[Route]]:
        routes = defaultdict(list)
        for finder in self._finders:
            for route in finder.find_routes():
                routes[url_paths.split_segments(route.url_path)].append(route)
        return routes

    @cached_property
    def _models_by_name(self) -> dict[str, list[Model]]:
        declared_names = index_model_names(self._model_names)
        candidates = (m for finder in self._finders for m in finder.find_models(self._model_names))
        models = defaultdict(list)
        for model in sorted(candidates, key=lambda model: model.path):
            if name := declared_names.get(normalize_name(model.name)):
                models[name].append(replace(model, fields=set(map(normalize_name, model.fields))))
        return models

    def check_endpoint(self, declaration: Declaration) -> SpecGap | None:
        method, url_path = url_paths.parse_endpoint(declaration.name)
        requested = url_paths.split_segments(url_path)
        routes = [
            route for route in self._routes_by_path.get(requested, ()) if route.accepts(method)
        ]
        if any(not route.defect for route in routes):
            return None
        # A route with a computed path may be the endpoint, but never proves that it exists.
        computed_routes = self._find_computed_routes(method, requested, needs_literal=True)
        if all(route.defect is GapKind.UNMOUNTED for route in routes):
            routes = computed_routes + routes
        if not routes:
            return self._report_missing_endpoint(declaration, method, requested)
        first = routes[0]
        if first.defect:
            return SpecGap(declaration, first.defect, first.code, first.path, first.line)
        return _report_computed_path(declaration, first)

    def _find_computed_routes(
        self, method: str, requested: Segments, *, needs_literal: bool
    ) -> list[Route]:
        """Return the routes whose path may be `requested`, those without a defect first."""
        candidates = (
            route
            for segments, routes in self._routes_by_path.items()
            if url_paths.is_computed(segments) and url_paths.may_be_equal(segments, requested)
            if not needs_literal or url_paths.has_literal_suffix(segments)
            for route in routes
            if route.accepts(method)
        )
        return sorted(candidates, key=lambda route: bool(route.defect))

    def _report_missing_endpoint(
        self, declaration: Declaration, requested_method: str, requested: Segments
    ) -> SpecGap:
        nearest = dict.fromkeys(
            f"{method} {url_paths.format_path('/'.join(segments))} ({route.path})"
            for segments, routes in self._routes_by_path.items()
            if segments == requested or url_paths.differ_only_in_prefix(segments, requested)
            for route in routes
            for method in sorted(route.methods)
            if segments == requested or method == requested_method
        )
        if nearest:
            return _report_missing(
                declaration, f"The nearest routes: {format_list(list(nearest))}."
            )
        for route in self._find_computed_routes(requested_method, requested, needs_literal=False):
            if not route.defect:
                return _report_computed_path(declaration, route)
        evidence = "The code has no route in a supported framework."
        if self._routes_by_path:
            evidence = f"The code serves {format_count(len(self._routes_by_path), 'other path')}."
        if any(segments[: len(requested)] == requested for segments in self._routes_by_path):
            return _report_missing(declaration, evidence)  # a string with this path is a prefix
        return _report_missing(declaration, evidence, find_path_mention(self._context, requested))

    def check_model(self, declaration: Declaration) -> SpecGap | None:
        def list_missing_fields(model: Model) -> tuple[str, ...]:
            return tuple(f for f in declaration.fields if normalize_name(f) not in model.fields)

        models = self._models_by_name[declaration.name]
        if not models:
            evidence = "No class, interface, struct or schema has this name."
            mention = find_name_mention(self._context, declaration.name)
            return _report_missing(declaration, evidence, mention)
        best_match = min(models, key=lambda m: (len(list_missing_fields(m)), not m.fields))
        evidence = f"`{best_match.name}` has {format_count(len(best_match.fields), 'field')}."
        if not best_match.fields:
            return SpecGap(declaration, GapKind.STUB, evidence, best_match.path, best_match.line)
        if fields := list_missing_fields(best_match):
            kind = GapKind.MISSING_FIELDS
            return SpecGap(declaration, kind, evidence, best_match.path, best_match.line, fields)
        return None

    def check_component(self, declaration: Declaration) -> SpecGap | None:
        components = [c for f in self._finders for c in f.find_components(declaration.name)]
        if not components:
            evidence = "No function, class or component file has this name."
            mention = find_name_mention(self._context, declaration.name)
            return _report_missing(declaration, evidence, mention)
        if all(component.is_stub for component in components):
            first = components[0]
            return SpecGap(declaration, GapKind.STUB, "It renders nothing.", first.path, first.line)
        return None

    def check_file(self, declaration: Declaration) -> SpecGap | None:
        path = posixpath.normpath(declaration.name.replace("\\", "/")).lstrip("/")
        if self._tree.read(path) is None:
            return self._check_path_pattern(declaration, path)
        if any(path.endswith(finder.marker_files) for finder in self._finders):
            return None
        code = read_without_comments(self._context, path).strip()
        if not code or any(code in finder.empty_modules for finder in self._finders):
            return SpecGap(declaration, GapKind.STUB, "It contains no code.", path)
        outline = self._context.index.get_outline(self._tree, path)
        definitions = outline.definitions if outline else ()
        functions = [d for d in definitions if d.kind in ("function", "method")]
        if functions and all(function.is_stub for function in functions):
            return SpecGap(declaration, GapKind.STUB, "All of its functions are stubs.", path)
        return None

    def _check_path_pattern(self, declaration: Declaration, pattern: str) -> SpecGap | None:
        try:
            patterns = PathPatterns([f"/{pattern}"])
        except GateError as error:
            return SpecGap(declaration, GapKind.MISSING, str(error))
        if any(path in patterns for path in self._tree.paths):
            return None
        return SpecGap(declaration, GapKind.MISSING, "No file has this path.")
