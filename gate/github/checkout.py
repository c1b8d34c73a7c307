"""Map the commit that `actions/checkout` provides, often a test merge, to the target's head."""

from gate.git.diff import diff_trees
from gate.git.history import History
from gate.git.repository import Repository
from gate.git.worktree import get_commit_tree
from gate.github.event import CheckTarget
from gate.model.change import FileChange
from gate.model.result import CheckResult
from gate.support.errors import GateError


def find_base_and_head(
    history: History, target: CheckTarget, *, is_checked_out: bool
) -> tuple[str, str]:
    head = history.resolve_commit("HEAD" if is_checked_out else target.head)
    if head == target.head:
        return target.base or _resolve_base_tip(history, target), head
    parents = history.get_parents(head)
    if parents[1:] == [target.head]:  # GitHub's test merge
        return _find_revisions_for_test_merge(history, target, head, parents[0])
    raise GateError(
        f"The checkout is at {head[:7]}, which is neither {target.head[:7]} nor its test merge. "
        "Use `actions/checkout` without `ref`, and make no commit before the gate."
    )


def _find_revisions_for_test_merge(
    history: History, target: CheckTarget, merge: str, first_parent: str
) -> tuple[str, str]:
    """Use `merge` only if it is a merge into the current base branch, else the head.

    After the base branch of a pull request is changed, runs get the old merge until the next push.
    """
    tip = _resolve_base_tip(history, target)
    if tip == first_parent or history.list_merge_bases(tip, merge) == [first_parent]:
        return tip, merge
    # In a stack, the first parent also has the newer commits of the stack's target branch.
    if target.pr and target.pr.is_stacked:
        stack_parent, head = map(history.resolve_commit, (first_parent, target.head))
        if history.find_merge_base(stack_parent, head) == history.find_merge_base(tip, head):
            return stack_parent, merge
    return tip, target.head


def _resolve_base_tip(history: History, target: CheckTarget) -> str:
    try:
        return history.fetch_branch_tip(target.base_name)
    except GateError:  # the branch was renamed or deleted after the event
        if not target.pr:
            raise
        return target.pr.base_at_last_push


def map_result_to_head(
    repository: Repository, history: History, result: CheckResult, head: str
) -> None:
    """Rewrite the commit, paths and lines in a test merge's `result` to those of `head`."""
    merge_commit, result["run"]["head"] = result["run"]["head"], head
    review = result["harness"].get("opinion")
    comments = [c for entry in review["passes"] for c in entry["remarks"]] if review else []
    findings = [
        *result["findings"],
        *result["release_blocker_violations"],
        *(waiver["finding"] for waiver in result["waivers"]),
    ]
    if merge_commit == head or not (comments or any(finding["path"] for finding in findings)):
        return
    merge_tree = get_commit_tree(repository, merge_commit)
    head_tree = get_commit_tree(repository, history.resolve_commit(head))
    by_old_path = {f.old.path: f for f in diff_trees(repository, merge_tree, head_tree) if f.old}
    # A blocker can be the same object in two lists, and must be mapped only once.
    for finding in {id(finding): finding for finding in findings}.values():
        if file := by_old_path.get(finding["path"] or ""):
            finding["path"], finding["line"] = file.path, _map_line(file, finding["line"])
    for comment in comments:
        if file := by_old_path.get(comment["path"]):
            comment["path"], comment["line"] = file.path, _map_line(file, comment["line"]) or 0


def _map_line(file: FileChange, line: int | None) -> int | None:
    return file.map_old_line(line) if line and file.new else None
