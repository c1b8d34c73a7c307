"""Load the issues that a pull request closes, and decide whether each is an agreed task."""

import re
from collections.abc import Iterator

from gate.github.client import ApiError, Client
from gate.github.event import Payload, PullRequest, get_body, get_login, is_unedited
from gate.github.permissions import PermissionChecker
from gate.model.task import Issue
from gate.support.errors import GateError
from gate.support.markup import iter_unquoted_lines

type _Reference = tuple[str | None, int]
"""The repository, which is None for the current one, and the issue number."""

MAX_ISSUES = 50

_CLOSING_REFERENCE = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s++"
    r"(?:([\w.-]++/[\w.-]++)?#|GH-|https?://[^/\s]++/([\w.-]++/[\w.-]++)/issues/)(\d{1,9})\b"
)
_LINKED_ISSUES_QUERY = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 50) { nodes { number repository { nameWithOwner } } }
    }
  }
}
"""


def load_closing_issues(
    client: Client, permissions: PermissionChecker, pr: PullRequest
) -> tuple[list[Issue], list[str]]:
    """Return the issues, and notices about what could not be read."""
    issues, notices, references = [], [], list(_parse_references(pr.body))
    try:
        references += _fetch_linked_references(client, pr)
    except ApiError as error:
        if error.status != 404:  # a server without GraphQL has no such links
            notices.append(f"Manually linked issues could not be read. {error}")
    unique_references = dict.fromkeys(
        ((name or client.repository).lower(), n) for name, n in references
    )
    if len(unique_references) > MAX_ISSUES:
        raise GateError(f"This pull request closes more than {MAX_ISSUES} issues. Link fewer.")
    for repository, number in unique_references:
        # The token may read other private repositories, whose text must not reach the comment.
        payload = _fetch_issue(client, number) if repository == client.repository.lower() else None
        if payload is None:
            notices.append(
                f"`{repository}#{number}` is not an issue of this repository, so it was not read."
            )
        elif "pull_request" not in payload:
            try:
                is_agreed = _is_agreed(permissions, pr, payload)
            except ApiError as error:
                is_agreed = False
                notices.append(f"Cannot determine whether `#{number}` is agreed. {error}")
            issues.append(Issue(f"#{number}", payload["title"], get_body(payload), is_agreed))
    return issues, notices


def _parse_references(description: str) -> Iterator[_Reference]:
    for line in iter_unquoted_lines(description):
        for match in _CLOSING_REFERENCE.finditer(re.sub("`[^`]*`", "`", line)):
            yield match[1] or match[2], int(match[3])


def _fetch_linked_references(client: Client, pr: PullRequest) -> Iterator[_Reference]:
    """Yield the issues that GitHub links to `pr`, including manually linked ones.

    GitHub returns none unless the base is the default branch.
    """
    owner, name = client.repository.split("/")
    keys = ("repository", "pullRequest", "closingIssuesReferences", "nodes")
    nodes = client.query_graphql(
        _LINKED_ISSUES_QUERY, *keys, owner=owner, name=name, number=pr.number
    )
    for issue in filter(None, nodes):
        yield issue["repository"]["nameWithOwner"], issue["number"]


def _fetch_issue(client: Client, number: int) -> Payload | None:
    try:
        issue: Payload = client.get(f"issues/{number}")
    except ApiError as error:
        if error.status in (404, 410):
            return None
        # Ignoring the error would pass the pull request without checking the issue's criteria.
        reason = error.format_with_hint("issues: read")
        raise GateError(f"Cannot read issue #{number}. {reason}") from error
    suffix = f"/repos/{client.repository}".lower()  # a transferred issue has another repository
    return issue if issue.get("repository_url", suffix).lower().endswith(suffix) else None


def _is_agreed(permissions: PermissionChecker, pr: PullRequest, issue: Payload) -> bool:
    if not permissions.has_write_access(get_login(issue)):
        return False
    if is_unedited(issue) or issue.get("updated_at", pr.opened_at) < pr.opened_at:
        return True
    editors = permissions.fetch_editors(issue, since=pr.opened_at)
    return all(map(permissions.has_write_access, editors))
