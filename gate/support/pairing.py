"""Pairs the items of two sequences in passes, from the most to the least reliable key."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from itertools import islice

_MAX_CANDIDATES = 100
"""Keeps a pass linear in time if many items share a key."""


class Pairing[T]:
    """Each pass moves pairs from `unpaired_old` and `unpaired_new` to `pairs`."""

    def __init__(self, old: Iterable[T], new: Iterable[T]) -> None:
        self.unpaired_old = list(old)
        self.unpaired_new = list(new)
        self.pairs: list[tuple[T, T]] = []

    def pair_by(
        self,
        get_old_key: Callable[[T], Hashable],
        get_new_key: Callable[[T], Hashable] | None = None,
        *,
        accept: Callable[[T, T], bool] | None = None,
    ) -> None:
        """Pair the items with equal keys, in order. The key None matches nothing."""
        if not (self.unpaired_old and self.unpaired_new):
            return
        new_items = dict(enumerate(self.unpaired_new))
        indexes_by_key: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, new in new_items.items():
            if (key := (get_new_key or get_old_key)(new)) is not None:
                indexes_by_key[key].append(index)
        unpaired_old = []
        for old in self.unpaired_old:
            indexes = indexes_by_key[get_old_key(old)]
            for index in islice(indexes, _MAX_CANDIDATES):
                if accept is None or accept(old, new_items[index]):
                    indexes.remove(index)
                    self.pairs.append((old, new_items.pop(index)))
                    break
            else:
                unpaired_old.append(old)
        self.unpaired_old, self.unpaired_new = unpaired_old, list(new_items.values())
