"""Checks claims about what the diff contains: definitions, files, documentation and migrations."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from gate.analysis.claims.change_claims import SUBJECT, find_changed_paths
from gate.analysis.context import AnalysisContext
from gate.analysis.documents import list_document_candidates
from gate.model.change import FileChange
from gate.model.facts.task import Contradiction, ContradictionKind
from gate.model.roles import is_changelog, is_doc
from gate.model.tree import FileTree
from gate.support.code_text import compile_regex

_ADDS = r"(?:add(?:ed|s)|introduce[ds]|implement(?:ed|s)|create[ds])"
_REMOVES = r"(?:remove[ds]|delete[ds]|drop(?:ped|s))"
_DEFINITION_KIND = r"(?:function|method|class|exception|helper|interface|type|struct|enum)(?:e?s)?"
_KIND = rf"(?:{_DEFINITION_KIND}|(?:parameter|argument|option|flag|constant|field|file|module)s?)"
_MODIFIERS = (
    r"(?:(?:an?|the|new|old|unused|deprecated|optional|required|private|public|keyword) ){0,3}"
)
_NAME = r"`[\w.:$/-]{2,100}(?:\([^`()]{0,100}\))?`"
_END = r"(?P<tail>\W{0,2}$|[,:] | [(–—-]| (?:to|in|for|from|that|which|with|on|so|as|and)\b)"
_OBJECTS = (
    rf"{_MODIFIERS}(?:(?P<kind_before>{_KIND}) )?(?P<names>{_NAME}(?:(?:,? and|,) {_NAME})*)"
    rf"(?: (?:helper )?(?P<kind_after>{_KIND}))?{_END}"
)
_ADDED = rf"{SUBJECT}{_ADDS} {_OBJECTS}"
_REMOVED = rf"{SUBJECT}{_REMOVES} {_OBJECTS}"
_RENAMED = (
    rf"{SUBJECT}rename[ds] {_MODIFIERS}(?:{_KIND} )?{_NAME} (?:{_KIND} )?to (?P<name>{_NAME})"
)
_DOCUMENT = (
    r"`?(?P<document>change ?log|changeset|release notes?|readme|docs|documentation)(?:\.md)?`?"
)
_UPDATED_DOCUMENTS = (
    rf"{SUBJECT}(?:update[ds]|add(?:ed|s)) (?:an? |the )?(?:(?:entry|note) (?:to|in) (?:the )?)?"
    rf"{_DOCUMENT}(?: entry)?(?:\W{{0,2}}$| (?:to|with|for|and|accordingly)\b)",
    rf"{SUBJECT}(?:the )?{_DOCUMENT}(?: entry)? (?:is |are |ha(?:s|ve) been )?(?:updated|added)"
    r"(?:\W{0,2}$| (?:to|with|for|accordingly)\b)",
    rf"{SUBJECT}(?:the )?{_DOCUMENT} now (?:document|describe|explain|mention)s?\b",
)
_SECOND_DOCUMENT = rf"(?i)\band (?:the )?{_DOCUMENT}\W{{0,2}}$"
_ADDED_MIGRATION = (
    rf"{SUBJECT}(?:(?:{_ADDS}|include[ds]|wrote) (?:an? |the )?(?:new )?(?:\w+ )?migration"
    r"(?: file| script)?(?:\W{0,2}$| (?:for|to|that|which)\b)"
    r"|(?:an? |the )?(?:database |db )?migration (?:is )?(?:added|included)\W*$)"
)
_DOCUMENTATION_PATH = r"(?i)doc|guide|manual|help|wiki|openapi|swagger|\.(?:txt|html?|org|\d)$"
_MIGRATION = (
    r"(?i)migrat|alembic|flyway|liquibase|upgrade|\.sql$|\b(?:alter|create) (?:table|index)"
)
_COMMENT_LINE = r"\s*(?:#(?!\[|define)|//|/?\*)"
_MAX_SEARCHED_FILES = 20


class ContentClaimChecker:
    def __init__(self, context: AnalysisContext) -> None:
        self._context = context
        self._change = context.change
        self._roles = context.roles

    def find_contradictions(self, sentence: str) -> Iterator[Contradiction]:
        for pattern, refute in ((_ADDED, self._refute_added), (_REMOVED, self._refute_removed)):
            if match := compile_regex(pattern).match(sentence):
                kind = (match["kind_before"] or match["kind_after"] or "").lower()
                tail = match["tail"].strip().lower()
                names = re.findall(r"`([^`]+)`", match["names"])
                yield from filter(None, (refute(name, kind, tail) for name in names))
        if (match := compile_regex(_RENAMED).match(sentence)) and not self._is_added(match["name"]):
            yield Contradiction(ContradictionKind.NOT_ADDED, match["name"].strip("`"))
        yield from self._refute_documents(sentence)
        if compile_regex(_ADDED_MIGRATION).match(sentence) and not self._may_add_migration():
            yield Contradiction(ContradictionKind.NO_MIGRATION)

    def _refute_added(self, name: str, kind: str, tail: str) -> Contradiction | None:
        if self._is_file(name, kind):
            # In "Added `a.py` to the build", the file is only mentioned.
            is_absent = tail != "to" and not find_changed_paths(self._change, name)
        else:
            is_absent = bool(kind or name.endswith(")")) and not self._is_added(name)
        return Contradiction(ContradictionKind.NOT_ADDED, name) if is_absent else None

    def _refute_removed(self, name: str, kind: str, tail: str) -> Contradiction | None:
        is_qualified = tail in ("from", "in", "on", "as")
        if self._is_file(name, kind):
            remains = not is_qualified and name.removeprefix("./") in self._change.head.paths
        elif kind or name.endswith(")"):
            is_definition = not is_qualified and re.fullmatch(_DEFINITION_KIND, kind)
            is_in_diff = _normalize_name(_get_identifier(name)) in self._removed_text
            remains = bool(is_definition or not is_in_diff) and self._is_still_defined(name)
        else:
            return None
        return Contradiction(ContradictionKind.NOT_REMOVED, name) if remains else None

    def _is_file(self, name: str, kind: str) -> bool:
        is_known_type = self._roles.is_source(name) or is_doc(name) or kind.startswith("file")
        is_relative_path = "/" in name and name.split("/")[0] in self._change.head.root_names
        # A capitalized name such as `Chart.js` is more often a library.
        is_library = not kind and re.fullmatch(r"[A-Z]\w*\.js", name)
        return (is_known_type or is_relative_path) and "(" not in name and not is_library

    def _is_added(self, name: str) -> bool:
        """Return whether added code has `name`, or added prose names it and other code has it."""
        identifier = _get_identifier(name.strip("`"))
        key = _normalize_name(identifier)
        if key in self._added_code or any(key in _normalize_name(p) for p in self._change.by_path):
            return True
        if key not in self._added_text:
            return False
        if not self._context.list_changed_code():
            return True
        paths = self._change.head.find_files_containing([identifier], self._roles.is_code)
        return any(
            identifier in line and not compile_regex(_COMMENT_LINE).match(line)
            for path in paths[:_MAX_SEARCHED_FILES]
            for line in self._change.head.read_text(path).split("\n")
        )

    def _is_still_defined(self, name: str) -> bool:
        identifier = _get_identifier(name)
        base, head = self._change.base, self._change.head
        paths = base.find_files_containing([identifier], self._roles.is_source)
        if len(paths) > _MAX_SEARCHED_FILES:
            return False

        def count_definitions(tree: FileTree) -> int:
            outlines = filter(None, (self._context.index.get_outline(tree, path) for path in paths))
            return sum(d.name == identifier for outline in outlines for d in outline.definitions)

        return 0 < count_definitions(base) <= count_definitions(head)

    def _refute_documents(self, sentence: str) -> Iterator[Contradiction]:
        matches = [m for p in _UPDATED_DOCUMENTS if (m := compile_regex(p).match(sentence))]
        if matches and (second := compile_regex(_SECOND_DOCUMENT).search(sentence)):
            matches.append(second)
        for document in (match["document"].lower() for match in matches):
            if document == "readme":
                is_changed, label = bool(list_document_candidates(self._change, "readme")), "README"
            elif document.startswith("doc"):
                is_changed = any(map(self._may_document, self._change.files))
                label = "documentation"
            else:
                is_changed = bool(list_document_candidates(self._change, "changelog"))
                label = "changelog"
            if not is_changed:
                yield Contradiction(ContradictionKind.DOCUMENT_UNCHANGED, label)

    def _may_document(self, file: FileChange) -> bool:
        """Return whether the change edits a document, a comment, a docstring or a help text."""
        path = file.path
        if is_doc(path) or is_changelog(path) or compile_regex(_DOCUMENTATION_PATH).search(path):
            return True
        if not (file.new and self._roles.is_source(path)) or self._roles.is_test(path):
            return False
        source = self._context.parse_head_file(path)
        return not source or any(
            source.code_lines[line - 1] != source.lines[line - 1]
            or re.search(r"(?i)help|usage|descr", text)
            for line, text in file.get_added_lines().items()
        )

    def _may_add_migration(self) -> bool:
        code_files = [file for file in self._change.files if self._roles.is_code(file.path)]
        texts = (
            t
            for file in code_files
            for t in (file.path, *_filter_code(file.get_added_lines().values()))
        )
        return any(map(compile_regex(_MIGRATION).search, texts))

    @cached_property
    def _added_code(self) -> str:
        files = (file for file in self._change.files if self._roles.is_code(file.path))
        return _normalize_name(
            "\n".join(t for f in files for t in _filter_code(f.get_added_lines().values()))
        )

    @cached_property
    def _added_text(self) -> str:
        return _normalize_name(
            "\n".join(t for f in self._change.files for t in f.get_added_lines().values())
        )

    @cached_property
    def _removed_text(self) -> str:
        return _normalize_name(
            "\n".join(t for f in self._change.files for t in f.get_removed_lines().values())
        )


def _get_identifier(name: str) -> str:
    """Return `total` for `Cart.total(prices)`."""
    return re.split(r"[.:/]", name.partition("(")[0].rstrip("./:"))[-1].lstrip("-$")


def _normalize_name(text: str) -> str:
    """Ignore case and word separators: `--dry-run` is declared as `dry_run` or `dryRun`."""
    return text.lower().replace("_", "").replace("-", "")


def _filter_code(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if not compile_regex(_COMMENT_LINE).match(line))
