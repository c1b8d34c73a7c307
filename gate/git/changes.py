"""Resolves the base and head revisions, and builds the `Change` between them."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from gate.git.diff import diff_trees, list_changed_blobs, list_committed_edits
from gate.git.history import CommitRange, History
from gate.git.repository import Repository
from gate.git.worktree import create_snapshot, get_commit_tree
from gate.model.change import Change
from gate.model.roles import FileRoles, PathPredicate

_MAX_BLOB_CACHE_BYTES = 128 * 1024 * 1024


class Revisions(NamedTuple):
    base_name: str
    tip: str
    merge_base: str
    head: str
    commit_range: CommitRange
    working_tree: bool
    """Whether the change includes uncommitted edits on top of `head`."""


def find_revisions(
    repository: Repository,
    base: str | None,
    head: str | None,
    fetch_env: Mapping[str, str] | None = None,
) -> Revisions:
    history = History(repository, fetch_env)
    head_commit = history.resolve_commit(head or "HEAD")
    base_name = base or history.find_default_branch()
    tip = history.resolve_commit(base_name)
    merge_heads = history.get_merge_heads() if head is None else []
    merge_base = history.find_merge_base(tip, head_commit, *merge_heads)
    commit_range = history.list_commits(tip, head_commit)
    return Revisions(base_name, tip, merge_base, head_commit, commit_range, head is None)


def gather_change(
    repository: Repository,
    revisions: Revisions,
    roles: FileRoles,
    is_excluded: PathPredicate = lambda _: False,
) -> Change:
    """Build the change, without the untracked files that match `is_excluded`."""
    base = get_commit_tree(repository, revisions.merge_base)
    head = committed_tree = get_commit_tree(repository, revisions.head)
    if revisions.working_tree:
        head = create_snapshot(repository, roles, is_excluded)
    # One git process reads the source files while another computes the diff.
    source_oids = [
        oid for path, oid in list_changed_blobs(repository, base, head) if roles.is_source(path)
    ]
    contents = repository.read_objects(source_oids, _MAX_BLOB_CACHE_BYTES)
    with ThreadPoolExecutor(1) as executor:
        files_future = executor.submit(diff_trees, repository, base, head)
        repository.blob_cache = dict(zip(source_oids, list(contents), strict=False))
    is_up_to_date = revisions.tip == revisions.merge_base
    has_uncommitted_changes = head.oid != committed_tree.oid
    commits, is_complete = revisions.commit_range
    is_single_commit = len(commits) == 1 and not has_uncommitted_changes
    return Change(
        files=files_future.result(),
        head=head,
        base=base,
        base_tip=base if is_up_to_date else get_commit_tree(repository, revisions.tip),
        roles=roles,
        base_name=revisions.base_name,
        base_commit=revisions.merge_base,
        head_commit=revisions.head,
        has_uncommitted_changes=has_uncommitted_changes,
        committed_edits=() if is_single_commit else list_committed_edits(repository, commits, head),
        has_complete_history=is_complete,
    )
