"""The gate's single comment on a pull request, and the hidden state that it stores there."""

import base64
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property

from gate.github.client import ApiError, Client, suppress_rejection
from gate.github.event import PullRequest, get_body, get_login

MARKER = "<!-- scoregate "
MAX_STORED_FINGERPRINTS = 100

_MAX_POST_ATTEMPTS = 3


@dataclass(frozen=True)
class CommentState:
    """The field names are JSON keys in existing comments, so they must not change.

    Other workflows post under the same login, so this state never decides a verdict.
    """

    key: str
    head: str
    scores: dict[str, float] = field(default_factory=dict)
    open: list[str] = field(default_factory=list)
    """The fingerprints of the most severe findings."""
    waived: list[str] = field(default_factory=list)
    approved: bool | None = None
    """None if no approval is required."""

    def encode(self) -> str:
        return f"{MARKER}{base64.b64encode(json.dumps(asdict(self)).encode()).decode()} -->\n"

    @classmethod
    def decode(cls, body: str) -> CommentState | None:
        if body.startswith(MARKER):
            with suppress(ValueError, TypeError):
                encoded = body.removeprefix(MARKER).partition(" -->")[0]
                state = cls(**json.loads(base64.b64decode(encoded)))
                if isinstance(state.scores, dict):
                    return state
        return None


class CommentThread:
    def __init__(self, client: Client, pr: PullRequest) -> None:
        self._client = client
        self._pr = pr
        self._path = f"issues/{pr.number}/comments"

    def fetch_states(self) -> dict[int, CommentState]:
        """Return the gate's comments by id, oldest first, ignoring markers from other logins."""
        return {
            comment["id"]: state
            for comment in self._client.paginate(self._path)
            if (state := CommentState.decode(get_body(comment)))
            and get_login(comment) == self._gate_login
        }

    def find_state(self, key: str) -> CommentState | None:
        return next((state for state in self.fetch_states().values() if state.key == key), None)

    def upsert_comment(self, state: CommentState, text: str) -> bool:
        """Create or edit the comment. Return False if `state.head` is no longer the head."""
        body = {"body": state.encode() + text}
        for retries_left in reversed(range(_MAX_POST_ATTEMPTS)):
            ids = [id_ for id_, other in self.fetch_states().items() if other.key == state.key]
            if self._fetch_head() != state.head:
                return False
            if ids:
                self._client.write("PATCH", f"issues/comments/{ids[0]}", body)
                for duplicate_id in ids[1:]:  # from a race between two first runs
                    self._client.write("DELETE", f"issues/comments/{duplicate_id}")
                break
            try:
                self._client.write("POST", self._path, body, idempotent=False)
                break
            except ApiError as error:
                if error.status or not retries_left:
                    raise
        return True

    def _fetch_head(self) -> str:
        with suppress_rejection():  # a token that can comment may be unable to read pull requests
            return str(self._client.get(f"pulls/{self._pr.number}")["head"]["sha"])
        return self._pr.head

    @cached_property
    def _gate_login(self) -> str:
        return self._client.fetch_login()
