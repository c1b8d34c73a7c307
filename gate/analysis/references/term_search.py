"""Finds the files that mention a name, a file name or a fragment of code."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import batched, filterfalse
from typing import Any

lazy import re2

from gate.git.tree import MAX_SEARCH_TERM_LENGTH
from gate.model.change import Change
from gate.model.roles import is_asset

_MAX_TERMS_PER_SET = 5000
_MAX_SET_BYTES = 64 * 1024 * 1024

type _PathsByTerm = dict[str, list[str]]


class TermSearch:
    """Matches terms as whole words.

    A search covers the whole base tree, so analyzers `request` their terms before any of them
    needs a result. The first lookup then searches for all requested terms at once.
    """

    def __init__(self, change: Change) -> None:
        self._change = change
        self._pending_terms: set[str] = set()
        self._searches: dict[str, tuple[_PathsByTerm, Callable[[], _PathsByTerm]]] = {}
        """For each term, its search's matches in the base and, on demand, in the changed files."""

    def request(self, terms: Iterable[str]) -> None:
        self._pending_terms.update(term for term in terms if term not in self._searches)

    def list_base_paths(self, term: str) -> list[str]:
        self._search_pending_terms(term)
        return self._searches[term][0].get(term, [])

    def list_head_paths(self, term: str) -> list[str]:
        """List the changed files first."""
        unchanged = [p for p in self.list_base_paths(term) if p not in self._change.by_path]
        return [*self._searches[term][1]().get(term, ()), *unchanged]

    def search_changed_files(self, terms: Collection[str]) -> _PathsByTerm:
        """Search only the head's versions of the changed files."""
        versions = (file.new for file in self._change.files if file.new and file.new.is_regular)
        files = ((new.path, new.read_bytes()) for new in versions if not is_asset(new.path))
        return _match_terms(files, _filter_searchable(terms))

    def _search_pending_terms(self, required_term: str) -> None:
        if required_term in self._searches:
            return
        terms = {required_term, *self._pending_terms}
        self._pending_terms.clear()
        base, words = self._change.base, _filter_searchable(terms)
        base_files = base.read_many(filterfalse(is_asset, base.find_word_candidates(words)))
        base_matches = _match_terms(base_files, words)
        search = (base_matches, cache(lambda: self.search_changed_files(terms)))
        self._searches.update(dict.fromkeys(terms, search))


def _match_terms(files: Iterable[tuple[str, bytes]], terms: Sequence[str]) -> _PathsByTerm:
    """Unlike an alternation, a regex set also reports the terms whose matches overlap."""
    if not terms:
        return {}
    batches = batched(terms, _MAX_TERMS_PER_SET, strict=False)
    regex_sets = [(batch, _compile_word_set(batch)) for batch in batches]
    paths_by_term = defaultdict(list)
    for path, data in files:
        for batch, regex_set in regex_sets:
            for index in regex_set.Match(data) or ():
                paths_by_term[batch[index]].append(path)
    return paths_by_term


def _filter_searchable(terms: Iterable[str]) -> list[str]:
    return sorted(term for term in terms if term.strip() and term.isprintable())


def _compile_word_set(words: Iterable[str]) -> Any:
    options = re2.Options()
    options.max_mem = _MAX_SET_BYTES
    regex_set = re2.Set.SearchSet(options)
    for word in words:
        regex_set.Add(_create_word_pattern(word))
    regex_set.Compile()
    return regex_set


def _create_word_pattern(word: str) -> str:
    start, end = (
        r"\b" if char.isascii() and (char.isalnum() or char == "_") else ""
        for char in (word[0], word[-1])
    )
    if len(word) > MAX_SEARCH_TERM_LENGTH:
        return start + re.escape(word[:MAX_SEARCH_TERM_LENGTH])
    return start + re.escape(word) + end
