"""The client for GitHub's REST and GraphQL APIs. No other module sends requests to them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests

from gate import __version__
from gate.support.errors import GateError
from gate.support.formatting import truncate_text
from gate.support.http import Retrier, TransientError, create_session

API_VERSION = "2022-11-28"
"""Enterprise Server rejects a version that is newer than its own release."""
TIMEOUT_SECONDS = 20.0
RETRY_DELAYS = (1.0, 2.0, 4.0)
RETRY_BUDGET_SECONDS = 200.0
"""The total time that one job may spend on failed requests and retry delays."""


class ApiError(GateError):
    """A failed request.

    `status` is None after an outage, timeout or rate limit. A write may then still have succeeded.
    """

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_denied(self) -> bool:
        """GitHub returns 404 for a resource that the token cannot read."""
        return self.status in (403, 404)

    def format_with_hint(self, permission: str) -> str:
        hint = f" The job needs the permission `{permission}`." if self.is_denied else ""
        return f"{self}{hint}"


class Client:
    """Each `path` is relative to the API URL of `repository`."""

    def __init__(self, api_url: str, graphql_url: str, repository: str, token: str) -> None:
        self.repository = repository
        self._api_url = api_url
        self._repository_url = f"{api_url}/repos/{repository}"
        self._graphql_url = graphql_url
        self._retrier = Retrier(RETRY_DELAYS, RETRY_BUDGET_SECONDS)
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"scoregate/{__version__}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        if token:
            headers["Authorization"] = f"Bearer {token}"
        self._session = create_session(headers)

    def get(self, path: str, **query: str | int) -> Any:
        return _parse_body(self._send("GET", f"{self._repository_url}/{path}", params=query))

    def paginate(self, path: str, **query: str) -> Iterator[Any]:
        """Yield the items on every page of a list."""
        params = {**query, "per_page": 100}
        response = self._send("GET", f"{self._repository_url}/{path}", params=params)
        yield from _parse_body(response)
        while next_url := response.links.get("next", {}).get("url"):
            if not next_url.startswith(f"{self._api_url}/"):
                raise ApiError("GitHub's link to the next page points to another host.")
            response = self._send("GET", next_url)
            yield from _parse_body(response)

    def write(self, method: str, path: str, body: Any = None, *, idempotent: bool = True) -> Any:
        """Unless `idempotent`, do not retry a request that GitHub may have processed."""
        url = f"{self._repository_url}/{path}"
        return _parse_body(self._send(method, url, idempotent, json=body))

    def query_graphql(self, query: str, *keys: str, **variables: str | int) -> Any:
        """Return the value at the path `keys` in the response's `data`."""
        body = {"query": query, "variables": variables}
        value = _parse_body(self._send("POST", self._graphql_url, json=body))
        if errors := value.get("errors"):
            raise ApiError(f"GitHub rejected a GraphQL query: {errors[0].get('message')}", 200)
        for key in ("data", *keys):
            if (value := value.get(key)) is None:
                raise ApiError(f"GitHub's response has no `{key}`.", 200)
        return value

    def fetch_login(self) -> str:
        """Return the login that the token belongs to. `/user` rejects an app's token."""
        with suppress_rejection():
            return str(_parse_body(self._send("GET", f"{self._api_url}/user"))["login"])
        app = "github-actions"
        with suppress_rejection():
            app = self.query_graphql("query { viewer { login } }", "viewer", "login")
        return f"{app.removesuffix('[bot]')}[bot]"

    def _send(
        self, method: str, url: str, idempotent: bool = True, **options: Any
    ) -> requests.Response:
        def send_once(attempt: int) -> requests.Response:
            retry_after = None
            try:
                response = self._session.request(method, url, timeout=TIMEOUT_SECONDS, **options)
            except requests.RequestException as error:
                message = f"GitHub did not respond ({type(error).__name__})."
            else:
                if response.ok:
                    return response
                message = f"GitHub returned {response.status_code}: {_parse_error(response)}."
                retry_after = _get_rate_limit_delay(response, attempt)
                if retry_after is None and response.status_code < 500:
                    raise ApiError(message, response.status_code)
            if retry_after is None and not idempotent:
                raise ApiError(message)
            raise TransientError(message, retry_after)

        try:
            return self._retrier.call(send_once)
        except TransientError as error:
            raise ApiError(str(error)) from error


@contextmanager
def suppress_rejection() -> Iterator[None]:
    """Suppress an `ApiError` that has a status. An outage or timeout is still raised."""
    try:
        yield
    except ApiError as error:
        if error.status is None:
            raise


def _get_rate_limit_delay(response: requests.Response, attempt: int) -> float | None:
    """Return None if `response` is not a rate limit. A missing permission also gives 403."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return float(seconds)
    reset_time = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset_time.isdecimal():
        return max(0, int(reset_time) - time.time()) + 1
    is_rate_limit = response.status_code == 429 or "rate limit" in response.text.lower()
    return 60 * 2.0**attempt if is_rate_limit else None


def _parse_body(response: requests.Response) -> Any:
    try:
        return None if response.status_code == 204 else response.json()
    except ValueError as error:
        raise ApiError("GitHub's response is not JSON.") from error


def _parse_error(response: requests.Response) -> str:
    try:
        return truncate_text(str(response.json()["message"]), 200).rstrip(".")
    except ValueError, LookupError, TypeError:
        return response.reason
