"""Look up who has write access to the repository, and who wrote or edited something."""

from urllib.parse import quote

from gate.github.client import ApiError, Client
from gate.github.event import Payload, PullRequest
from gate.github.requesters import fetch_requesters

_UNKNOWN_LOGIN = ""
_EDITS_QUERY = """
query($id: ID!) {
  node(id: $id) {
    ... on Comment {
      userContentEdits(first: 100) {
        pageInfo { hasNextPage }
        nodes { at: editedAt by: editor { __typename login } }
      }
    }
    ... on Issue {
      timelineItems(first: 100, itemTypes: [RENAMED_TITLE_EVENT]) {
        pageInfo { hasNextPage }
        nodes { ... on RenamedTitleEvent { at: createdAt by: actor { __typename login } } }
      }
    }
  }
}
"""


class PermissionChecker:
    """A failed lookup raises `ApiError`, so no user is trusted by default."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._write_access = {_UNKNOWN_LOGIN: False}
        self._requesters: dict[int, set[str]] = {}

    def has_write_access(self, login: str) -> bool:
        # `author_association` is insufficient: a MEMBER or COLLABORATOR may have only read access.
        if login not in self._write_access:
            try:
                access = self._client.get(f"collaborators/{quote(login)}/permission")["permission"]
            except ApiError as error:
                if error.status != 404:
                    raise
                access = "none"
            self._write_access[login] = access in ("admin", "write")
        return self._write_access[login]

    def is_author(self, login: str, pr: PullRequest) -> bool:
        """Return whether `login` opened `pr`, or asked the bot that opened it to do so."""
        if login == pr.author or not pr.is_opened_by_bot:
            return login == pr.author
        if pr.number not in self._requesters:
            self._requesters[pr.number] = fetch_requesters(self._client, pr)
        return login.lower() in self._requesters[pr.number]

    def fetch_editors(self, post: Payload, since: str = "") -> set[str]:
        """Return the logins that edited `post` at or after `since`. An unknown editor is `""`."""
        logins = set()
        histories = self._client.query_graphql(_EDITS_QUERY, "node", id=post.get("node_id", ""))
        for history in filter(None, histories.values()):
            if history["pageInfo"]["hasNextPage"]:
                logins.add(_UNKNOWN_LOGIN)
            for editor in (edit["by"] for edit in history["nodes"] if edit["at"] >= since):
                # GraphQL omits an app's `[bot]` suffix, so its login could match a user's.
                is_user = editor and editor["__typename"] == "User"
                logins.add(editor["login"] if is_user else _UNKNOWN_LOGIN)
        return logins
