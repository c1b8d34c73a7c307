"""Changes and facts built in memory, for tests of rules and scoring that need no repository."""

import hashlib
from difflib import SequenceMatcher

from gate.analysis.code import DETECTORS
from gate.analysis.context import AnalysisContext
from gate.model.change import Change, FileChange, FileVersion, Hunk
from gate.model.facts import Facts
from gate.model.policy import Policy
from gate.model.tree import TreeEntry, walk_up
from gate.pipeline import REGISTRY, TASK_FORMATS, judge_change
from gate.syntax.index import SyntaxIndex


class MemoryTree:
    """A `FileTree` of text files."""

    def __init__(self, files):
        self._files = {path: text.encode() for path, text in files.items()}
        self._blobs = {_calculate_oid(data): data for data in self._files.values()}
        self.oid = _calculate_oid(repr(sorted(files.items())).encode())
        self.paths = sorted(files)
        self.root_names = frozenset(path.partition("/")[0] for path in files)
        self.directories = {}
        for path in self.paths:
            directory, _, name = path.rpartition("/")
            for parent in walk_up(directory):
                self.directories.setdefault(parent, [])
            self.directories[directory].append(name)

    def read(self, path):
        return self._files.get(path)

    def read_text(self, path):
        return self._files.get(path, b"").decode()

    def read_many(self, paths):
        return ((path, self._files[path]) for path in paths if path in self._files)

    def read_blob(self, entry):
        return self._blobs[entry.oid]

    def get_entry(self, path):
        return (
            TreeEntry("100644", _calculate_oid(self._files[path])) if path in self._files else None
        )

    def list_files(self, directory):
        return [path for path in self.paths if not directory or path.startswith(f"{directory}/")]

    def find_files_containing(self, texts, path_filter=bool):
        texts = list(texts)
        candidates = filter(path_filter, self.paths)
        return [path for path in candidates if any(text in self.read_text(path) for text in texts)]

    def find_word_candidates(self, words):
        return self.find_files_containing(words)


def create_change(before=None, after=None):
    """`before` and `after` map the path of every file in the base and the head to its text."""
    base, head = MemoryTree(before or {}), MemoryTree(after or {})
    changed_paths = [p for p in sorted({*base.paths, *head.paths}) if base.read(p) != head.read(p)]
    return Change(
        files=tuple(_diff_file(path, base, head) for path in changed_paths),
        head=head,
        base=base,
        base_tip=base,
        roles=REGISTRY.roles,
        base_name="main",
        base_commit=base.oid,
        head_commit=head.oid,
    )


def create_facts(before=None, after=None, **fields):
    return Facts(change=create_change(before, after), **fields)


def create_context(before, after, **context_fields):
    change, policy = create_change(before, after), Policy()
    return AnalysisContext(
        registry=REGISTRY,
        task_formats=TASK_FORMATS,
        change=change,
        index=SyntaxIndex(change, policy, REGISTRY, DETECTORS),
        policy=policy,
        **context_fields,
    )


def list_findings(rule_id, before, after, **context_fields):
    """Analyze the change from `before` to `after`, and return the findings of one rule."""
    context = create_context(before, after, **context_fields)
    return [finding for finding in judge_change(context)[1] if finding.rule.id == rule_id]


def _diff_file(path, base, head):
    old, new = (
        FileVersion(path, entry, tree) if (entry := tree.get_entry(path)) else None
        for tree in (base, head)
    )
    matcher = SequenceMatcher(None, *(tree.read_text(path).splitlines() for tree in (base, head)))
    hunks = tuple(
        Hunk(range(old_start + 1, old_stop + 1), range(new_start + 1, new_stop + 1))
        for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes()
        if tag != "equal"
    )
    return FileChange(old, new, hunks)


def _calculate_oid(data):
    return hashlib.sha1(data).hexdigest()
