"""Finds a route, handler or router that remains while its authentication is removed."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ast_grep_py import SgNode
from msgspec import Struct

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange, FileVersion
from gate.model.facts.code import CodeIssue, IssueKind
from gate.plugins.nodes import get_line
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex, extract_identifiers, strip_strings, unquote
from gate.syntax.definitions import parse_definitions

_GUARD_KEYWORD = r"auth|login|logged|require|permission|secured|roles|user|token|guard|protect"
_GUARD_NAME = (
    r"(?i)(?:\w*(?:login|auth\w*|permissions?|jwt|token|roles?|admin|staff_member)_?required"
    r"|(?:require[sd]?|ensure|check|verify|with)_?(?:auth(?!or\b)|log(?:ged_?)?in|user|admin|role"
    r"|permission|api_?key|token|jwt|session)"
    r"|(?:is_?|pre)?auth(?:enticat|oriz)|\w*(?:auth|jwt)_?(?:middleware|guard)"
    r"|get_current_\w*user|IsAdminUser|user_passes_test)\w*|auth[nz]?|protect|Secured|RolesAllowed"
)
_PUBLIC_NAME = r"(?i)allow_?(?:any|anonymous)|permit_?all|public"
_ROUTE_METHOD = (
    r"(?i)(?:map)?(?:get|post|put|patch|delete|all|any)|route|(?:re_)?path|handle(?:func)?"
    r"|add_url_rule|use"
)
_ROUTER_METHOD = r"[uU]se|before_action|(?:route_)?layer|APIRouter|Group|include_router"
_ROUTER_SETTING = "permission_classes"
_SHARED_GUARD = (
    r"(?i)before_request|APP_GUARD|(?:\buse\w*\(|before_action|dependencies|middleware\b|layer\("
    r"|permission_classes|\.group\().{0,100}(?:auth|login|current_user)"
)
_DEPENDENCY = r"\b(?:Depends|Security)\(([\w.]+)"
_MIDDLEWARE_OPTION = r"preHandler|onRequest|middleware|dependencies"
_ALL_ROUTES = ("", "")
_MAX_TEXT_LENGTH = 1000


class _Route(Struct, frozen=True):
    line: int
    names: frozenset[str]
    """Its annotations, dependencies, superclasses and middleware."""

    @property
    def guards(self) -> list[str]:
        return sorted(filter(_is_guard_name, self.names))


type _RouteKey = tuple[str, str]
"""A scope and a definition's name, or an HTTP method and a path."""


def find_removed_guards(context: AnalysisContext) -> Iterator[CodeIssue]:
    index = context.index
    files = [
        file
        for file in context.change.files
        if index.get_language(file.path) and not context.roles.is_test(file.path)
    ]
    issues = [
        issue
        for file in files
        if any(map(_may_name_guard, index.get_deleted_lines(file)))
        for issue in _compare_routes(context, file)
    ]
    new_lines = (text for file in files for text in index.get_new_lines(file).values())
    # The guard may have moved to a router or to the whole application.
    if issues and not any(map(compile_regex(_SHARED_GUARD).search, new_lines)):
        yield from issues


def _may_name_guard(line: str) -> bool:
    if not compile_regex(_GUARD_KEYWORD).search(line.lower()):
        return False
    return any(map(_is_guard_name, extract_identifiers(line[:_MAX_TEXT_LENGTH])))


@lru_cache(maxsize=10_000)
def _is_guard_name(name: str) -> bool:
    return bool(compile_regex(_GUARD_NAME).fullmatch(name))


def _compare_routes(context: AnalysisContext, file: FileChange) -> Iterator[CodeIssue]:
    old_routes = _parse_routes(context, file.old) if file.new else {}
    if not any(route.guards for route in old_routes.values()):
        return
    new_routes = _parse_routes(context, file.new)
    if not any(key != _ALL_ROUTES for key in new_routes):
        return
    new_routes.setdefault(_ALL_ROUTES, _Route(file.first_line or 1, frozenset()))
    for key, old in old_routes.items():
        if not old.guards or not (new := new_routes.get(key)) or new.guards:
            continue
        enclosing_routes = (new_routes.get(("", key[0])), new_routes[_ALL_ROUTES])
        # An unknown new name may be a guard too.
        is_replaced = not all(map(compile_regex(_PUBLIC_NAME).fullmatch, new.names - old.names))
        if not (is_replaced or any(route and route.guards for route in enclosing_routes)):
            name = " ".join(key) if key[0].isupper() else key[1]
            kind = IssueKind.REMOVED_ROUTE_GUARD if name else IssueKind.REMOVED_ROUTER_GUARD
            excerpt = f"- {old.guards[0]}\n{name}"
            yield CodeIssue(kind, file.path, new.line, excerpt, name, old.guards[0])


def _parse_routes(context: AnalysisContext, version: FileVersion | None) -> dict[_RouteKey, _Route]:
    """Return the routes of `version`. Those that share a key, such as overloads, are merged."""
    source = version and context.index.parse_file(version.path, version.read_text())
    lines: dict[_RouteKey, int] = {}
    names: dict[_RouteKey, set[str]] = defaultdict(set)
    for key, node, texts in (*_list_definitions(source), *_list_calls(source)) if source else ():
        lines.setdefault(key, get_line(node))
        for text in texts:
            # In `auth.login`, `auth` is the module of a handler.
            code = compile_regex(r"\b\w+\.(?!authenticate\()").sub(
                "", strip_strings(text[:_MAX_TEXT_LENGTH])
            )
            names[key].update(extract_identifiers(code))
    return {key: _Route(line, frozenset(names[key])) for key, line in lines.items()}


def _list_definitions(source: SourceFile) -> Iterator[tuple[_RouteKey, SgNode, list[str]]]:
    for node, definition, _ in parse_definitions(source):
        key = ("".join(definition.scope[-1:]), definition.name)
        texts = [annotation.text() for annotation in source.get_annotations(node)]
        if definition.kind == "class" and (superclasses := node.field("superclasses")):
            texts.append(superclasses.text())
        elif definition.is_function:
            texts += compile_regex(_DEPENDENCY).findall(source.get_header(node))
        elif definition.name == _ROUTER_SETTING:
            key, texts = ("", key[0]), [node.text().partition("=")[2]]
        yield key, node, texts


def _list_calls(source: SourceFile) -> Iterator[tuple[_RouteKey, SgNode, list[str]]]:
    for call in source.calls:
        is_route = compile_regex(_ROUTE_METHOD).fullmatch(call.name)
        is_router = compile_regex(_ROUTER_METHOD).fullmatch(call.name)
        if not (is_route or is_router) or not (arguments := call.arguments):
            continue
        texts = [_get_middleware_text(source, node) for node in arguments]
        path = unquote(arguments[0].text()) if arguments[0].kind() in source.grammar.strings else ""
        if is_route and "/" in path and len(arguments) > 1:
            yield (call.name.upper(), path), call.node, [call.callee, *texts]
        elif is_router:
            yield _ALL_ROUTES, call.node, texts


def _get_middleware_text(source: SourceFile, argument: SgNode) -> str:
    """Omit handlers, and options such as the `auth` of an HTTP client or of a proxy middleware."""
    text = argument.text()
    if argument.kind() in ("object", "keyword_argument"):
        return text if compile_regex(_MIDDLEWARE_OPTION).search(text) else ""
    return "" if source.is_function(argument) else text.partition("({")[0]
