"""HTTP sessions and retries, shared by the GitHub client and the model client."""

import time
from collections.abc import Callable, Mapping, Sequence

import requests


class TransientError(Exception):
    """A failure that a retry may fix. `retry_after` is the delay that the server requests."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Retrier:
    """Retries a call once for each of `delays`.

    The failed attempts and delays of all calls on one instance may take `budget_seconds` in total.
    """

    def __init__(self, delays: Sequence[float], budget_seconds: float) -> None:
        self._delays = delays
        self._remaining_seconds = budget_seconds

    def call[T](self, send: Callable[[int], T]) -> T:
        """Call `send` with the attempt's index until it succeeds, or raise its last error."""
        attempt = 0
        while True:
            started_at = time.monotonic()
            try:
                return send(attempt)
            except TransientError as error:
                self._remaining_seconds -= time.monotonic() - started_at
                if attempt == len(self._delays):
                    raise
                delay = self._delays[attempt] if error.retry_after is None else error.retry_after
                if delay > self._remaining_seconds:
                    raise
            self._remaining_seconds -= delay
            time.sleep(delay)
            attempt += 1


def create_session(headers: Mapping[str, str]) -> requests.Session:
    session = requests.Session()
    session.headers.update(headers)
    session.auth = lambda request: request  # otherwise `~/.netrc` overrides `Authorization`
    return session
