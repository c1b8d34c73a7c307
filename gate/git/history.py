"""Finds the commits to compare, and fetches the history that a shallow clone lacks."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gate.git.repository import GitError, Repository, create_read_error
from gate.support.errors import GateError

_COMMON_BRANCH_NAMES = ("main", "master", "trunk", "develop")
_DEEPEN_OPTIONS = ("--deepen=50", "--deepen=1000", "--unshallow")


class CommitRange(NamedTuple):
    commits: tuple[str, ...] = ()
    """The newest first."""
    is_complete: bool = True
    """False if a shallow clone lacks older commits, and they cannot be fetched."""


class History:
    def __init__(self, repository: Repository, fetch_env: Mapping[str, str] | None = None) -> None:
        """`fetch_env` is the extra environment of remote commands, and may hold credentials."""
        self._repository = repository
        self._fetch_env = fetch_env

    def find_default_branch(self) -> str:
        default = self._repository.try_run("symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        fallbacks = [prefix + name for prefix in ("origin/", "") for name in _COMMON_BRANCH_NAMES]
        for name in [default, *fallbacks]:
            if name and self._resolve_local(name):
                return name
        remote_head = self._list_remote_refs("--symref", "origin", "HEAD")
        if match := re.match(r"ref: refs/heads/(\S+)", remote_head):
            return f"origin/{match[1]}"
        raise GateError("Cannot determine the base branch. Specify it with `--base REF`.")

    def resolve_commit(self, name: str) -> str:
        """Return the commit that `name` refers to, fetching it from `origin` if necessary."""
        if oid := self._resolve_local(name) or self._resolve_local(f"origin/{name}"):
            return oid
        if name == "HEAD":
            raise GateError("This repository has no commit yet. Commit the base first.")
        oid = name if re.fullmatch(r"[0-9a-f]{40,64}", name) else self._resolve_remote(name)
        if not oid:
            raise GateError(f"There is no commit or branch `{name}`, locally or on origin.")
        self._fetch(*(["--depth=1"] if self._is_shallow() else []), oid)
        return oid

    def fetch_branch_tip(self, branch: str) -> str:
        """Return the tip of `branch` on `origin`. A remote-tracking ref may be stale."""
        oid = None
        with suppress(GitError):  # a full clone needs no access to `origin`
            oid = self._resolve_remote(branch)
        return self.resolve_commit(oid or branch)

    def get_parents(self, commit: str) -> list[str]:
        """Return the parents of `commit`, including those that a shallow clone lacks."""
        if not (git_object := self._repository.read_object(f"{commit}^{{commit}}")):
            raise create_read_error(commit)
        header = git_object.data.partition(b"\n\n")[0].decode(errors="replace")
        return re.findall(r"^parent (\w+)$", header, re.MULTILINE)

    def get_merge_heads(self) -> list[str]:
        """Return the commits that an unfinished merge brings into the working tree."""
        file = self._repository.git_dir / "MERGE_HEAD"
        return file.read_text("ascii").split() if file.exists() else []

    def find_merge_base(self, tip: str, head: str, *merge_heads: str) -> str:
        """Return the merge base of `tip` and of `head` merged with `merge_heads`."""
        deepen_options = iter(_DEEPEN_OPTIONS)
        while not (oid := self._repository.try_run("merge-base", tip, head, *merge_heads)):
            if tip in self.get_parents(head):
                return tip
            if not self._is_shallow() or not (option := next(deepen_options, None)):
                raise GateError(f"{tip[:7]} and {head[:7]} share no history. Check `--base`.")
            self._fetch(option, tip, *self._list_shallow_boundary(head))
        return oid

    def list_merge_bases(self, tip: str, head: str) -> list[str]:
        """List every best common ancestor. There are several if both sides merged a commit."""
        first = self.find_merge_base(tip, head)  # fetches the missing history
        return (self._repository.try_run("merge-base", "--all", tip, head) or first).split()

    def list_commits(self, tip: str, head: str) -> CommitRange:
        """List the commits that `head` adds to `tip`, fetching those that are missing."""
        if head == tip:
            return CommitRange()
        if self.get_parents(head) == [tip]:
            return CommitRange((head,))
        deepen_options = iter(_DEEPEN_OPTIONS)
        while True:
            listing = self._repository.run_text("rev-list", "--parents", head, f"^{tip}")
            rows = [line.split() for line in listing.splitlines()]
            boundary = [row[0] for row in rows if len(row) == 1 and self.get_parents(row[0])]
            if not boundary:
                return CommitRange(tuple(row[0] for row in rows))
            try:
                self._fetch(next(deepen_options), tip, *boundary)
            except GateError, StopIteration:
                return CommitRange(tuple(row[0] for row in rows if row[1:]), is_complete=False)

    def _resolve_local(self, name: str) -> str | None:
        commit = self._repository.read_object(f"{name}^{{commit}}")
        return commit and commit.oid

    def _resolve_remote(self, branch: str) -> str:
        ref = f"refs/heads/{branch.removeprefix('origin/')}"
        return self._list_remote_refs("origin", ref).split("\t")[0]

    def _list_remote_refs(self, *args: str) -> str:
        if not self._repository.try_run("config", "remote.origin.url"):
            return ""
        return self._repository.run_text("ls-remote", *args, env=self._fetch_env)

    def _is_shallow(self) -> bool:
        return self._repository.run_text("rev-parse", "--is-shallow-repository") == "true"

    def _list_shallow_boundary(self, head: str) -> list[str]:
        """List the oldest local ancestors of `head`. Origin has them even if `head` is unpushed."""
        return self._repository.run_text("rev-list", "--max-parents=0", head).split()

    def _fetch(self, *args: str) -> None:
        try:
            self._repository.fetch(*args, env=self._fetch_env)
        except GitError as error:
            raise GateError(
                "This clone lacks the base's history, and fetching it failed. Run "
                f"`git fetch --unshallow`, or check out with `fetch-depth: 0`.\n{error}"
            ) from error
