"""A cache that ignores what a pull request's commands write to it."""

from collections.abc import Callable

from gate.support.cache import Cache


class TrustedCache[T]:
    """Create it before the first command runs: it trusts only the entries that exist then."""

    def __init__(
        self,
        namespace: str,
        record_type: type[T],
        is_outdated: Callable[[int], bool],
        *,
        is_readable: bool,
    ) -> None:
        """`is_outdated` takes the time at which an entry was written, in nanoseconds."""
        self._store = Cache(namespace, record_type)
        self._is_outdated = is_outdated
        self._is_readable = is_readable
        self._trusted_entries = self._store.read_timestamps()
        self.put = self._store.put
        self.delete = self._store.delete

    def get(self, key: str) -> T | None:
        timestamp = self._trusted_entries.get(key)
        if not (self._is_readable and timestamp) or self._is_outdated(timestamp):
            return None
        record: T | None = self._store.get(key)
        return record if self._store.read_timestamp(key) == timestamp else None

    def discard_untrusted_entries(self) -> None:
        for key, _ in self._store.read_timestamps().items() - self._trusted_entries.items():
            self._store.delete(key)
