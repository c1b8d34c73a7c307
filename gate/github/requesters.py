"""Find the users who asked a bot, such as a coding agent, for its pull request."""

import re

from gate.github.client import Client
from gate.github.event import Payload, PullRequest
from gate.support.documents import get_mapping

_CO_AUTHOR = re.compile(
    r"(?im)^co-authored-by:[^<\n]*+<(?:\d++\+)?([\w-]++)@users\.noreply\.[^>\n]++>"
)


def fetch_requesters(client: Client, pr: PullRequest) -> set[str]:
    """Return lowercase logins. As on GitHub, a later request for changes does not count."""
    logins = {_fetch_session_initiator(client, pr), *_fetch_first_commit_users(client, pr)}
    return {login.lower() for login in logins if login}


def _fetch_session_initiator(client: Client, pr: PullRequest) -> str | None:
    for event in client.paginate(f"issues/{pr.number}/events"):
        if get_mapping(event, "requested_reviewer").get("type") == "Bot":
            break  # a review by Copilot also starts with `copilot_work_started`
        if event["event"] == "copilot_work_started":
            return get_mapping(event, "actor").get("login")
    return None


def _fetch_first_commit_users(client: Client, pr: PullRequest) -> list[str]:
    """Return the users of the first commit that names any. Agents name a co-author."""
    commits = client.paginate(f"pulls/{pr.number}/commits")
    return next(filter(None, map(_list_users, commits)), [])


def _list_users(commit: Payload) -> list[str]:
    logins = _CO_AUTHOR.findall(commit["commit"]["message"])
    author = get_mapping(commit, "author")
    return [author["login"], *logins] if author.get("type") == "User" else logins
