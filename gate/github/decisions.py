"""Read maintainers' decisions on a pull request: waivers and approvals."""

import re
from collections.abc import Iterator

from gate.github.client import ApiError, Client, suppress_rejection
from gate.github.comment import MARKER
from gate.github.event import Payload, PullRequest, get_body, get_login, is_unedited
from gate.github.permissions import PermissionChecker
from gate.model.findings import Waiver
from gate.support.markup import iter_unquoted_lines

_MAX_NOTICES = 5
_COMMAND = re.compile(r"(?i)/gate\s+waive\b")
_WAIVER = re.compile(r"(?i)/gate\s+waive\s+`?([0-9a-f]{12})\b`?[\s:,-]*+(?!REASON$)(\S.*)")


def load_waivers(
    client: Client, permissions: PermissionChecker, pr: PullRequest, *, self_waive: bool
) -> tuple[list[Waiver], list[str]]:
    """Return the valid waivers, and notices that say why others were rejected."""
    waivers, notices = [], []
    try:
        for post in _iter_comments_and_reviews(client, pr):
            if not (commands := _extract_commands(get_body(post))):
                continue
            login = get_login(post)
            rejection = _find_rejection_reason(permissions, post, pr, self_waive=self_waive)
            for match in map(_WAIVER.match, commands):
                if match and not rejection:
                    waivers.append(Waiver(match[1].lower(), login, match[2]))
                else:
                    reason = rejection or "it needs a finding's 12-digit fingerprint, then a reason"
                    notices.append(f"A waiver by `{login}` was ignored: {reason}.")
    except ApiError as error:
        reason = error.format_with_hint("pull-requests: read")
        notices.append(f"Waivers could not be read. {reason}")
    return waivers, list(dict.fromkeys(notices))[-_MAX_NOTICES:]


def find_approver(client: Client, permissions: PermissionChecker, pr: PullRequest) -> str | None:
    """Return a maintainer other than the author whose latest review approves `pr.head`."""
    latest_reviews = {
        get_login(review): review
        for review in client.paginate(f"pulls/{pr.number}/reviews")
        if review["state"] in ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
    }
    for login, review in latest_reviews.items():
        approves_head = review["state"] == "APPROVED" and review["commit_id"] == pr.head
        if (
            approves_head
            and permissions.has_write_access(login)
            and not permissions.is_author(login, pr)
        ):
            return login
    return None


def _iter_comments_and_reviews(client: Client, pr: PullRequest) -> Iterator[Payload]:
    yield from client.paginate(f"issues/{pr.number}/comments")
    reviews = list(client.paginate(f"pulls/{pr.number}/reviews"))
    inactive_ids = {r["id"] for r in reviews if r["state"] in ("PENDING", "DISMISSED")}
    yield from (review for review in reviews if review["id"] not in inactive_ids)
    with suppress_rejection():  # the reviews were readable, so no permission is missing
        comments = client.paginate(f"pulls/{pr.number}/comments") if reviews else ()
        yield from (c for c in comments if c["pull_request_review_id"] not in inactive_ids)


def _extract_commands(body: str) -> list[str]:
    # The gate's comment quotes the pull request, and may be posted with a maintainer's token.
    if "/gate" not in body.lower() or body.startswith(MARKER):
        return []
    return [line.strip() for line in iter_unquoted_lines(body) if _COMMAND.match(line)]


def _find_rejection_reason(
    permissions: PermissionChecker, post: Payload, pr: PullRequest, *, self_waive: bool
) -> str | None:
    login = get_login(post)
    if not permissions.has_write_access(login):
        return "only a user with write access can waive a finding"
    if not self_waive and permissions.is_author(login, pr):
        role = "the author" if login == pr.author else "the user who requested this pull request"
        return f"{role} can waive a finding only if the policy sets `self_waive`"
    # Anyone with write access, including the author, can edit another user's comment.
    is_review = "state" in post
    if not is_review and is_unedited(post):
        return None
    try:
        return "another user edited it" if permissions.fetch_editors(post) - {login} else None
    except ApiError as error:
        # 404: the server has no GraphQL. A review has no edit timestamp either, so accept it.
        return None if is_review and error.status == 404 else "its edit history could not be read"
