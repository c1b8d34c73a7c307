"""Finds test data that is stored outside the test directories."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from gate.model.change import Change
from gate.model.roles import PathPredicate
from gate.model.tree import FileTree
from gate.support.code_text import extract_words


def find_test_data(change: Change) -> set[str]:
    """Return the changed data files that only tests refer to, by file or directory name."""
    roles = change.roles

    def is_production_source(path: str) -> bool:
        return roles.is_source(path) and not roles.is_test(path)

    def is_test_source(path: str) -> bool:
        return roles.is_source(path) and roles.is_test(path)

    def is_data(path: str) -> bool:
        other_roles = (roles.is_source, roles.is_test, roles.is_manifest, roles.is_lock_file)
        return roles.is_code(path) and not any(has_role(path) for has_role in other_roles)

    old_paths = [file.old.path for file in change.files if file.old]
    if not any(map(is_production_source, old_paths)):
        return set()
    names_by_path = {path: set(path.split("/")[-2:]) for path in filter(is_data, old_paths)}
    test_references = _find_references(names_by_path.values(), change.base, is_test_source)
    candidates = {path: names for path, names in names_by_path.items() if names & test_references}
    production_references = _find_references(candidates.values(), change.base, is_production_source)

    def is_test_only(path: str) -> bool:
        file_name = posixpath.basename(path)
        names = {file_name} if file_name in test_references else candidates[path]
        return production_references.isdisjoint(names)

    return set(filter(is_test_only, candidates))


def _find_references(
    name_groups: Iterable[set[str]], tree: FileTree, path_filter: PathPredicate
) -> set[str]:
    """Return the names that occur in a file that passes `path_filter`, with one search."""
    names = {name for group in name_groups for name in group}
    names_by_longest_word = defaultdict(set)
    for name in names:
        names_by_longest_word[max(sorted(extract_words(name)), key=len, default="")].add(name)
    referenced: set[str] = set()
    for text in map(tree.read_text, tree.find_files_containing(names, path_filter)):
        for word in names_by_longest_word.keys() & extract_words(text):
            referenced |= {n for n in names_by_longest_word[word] - referenced if n in text}
        if referenced == names:
            break
    return referenced
