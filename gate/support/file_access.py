"""Observes what any process does with some files, through Linux's inotify."""

import os
import struct
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
lazy import ctypes

_IN_MODIFY = 0x2
_IN_ATTRIB = 0x4
_IN_OPEN = 0x20
_IN_MOVE_CREATE_DELETE = 0x3C0
_IN_Q_OVERFLOW = 0x4000
_IN_ONESHOT = 0x8000_0000
_EVENT = struct.Struct("iIII")
"""The watch descriptor, the mask, a cookie and the length of the name that follows."""
_MAX_WATCHED_DIRECTORIES = 1000
"""The project's tests share the user's limit on watches."""

type _EventMasks = defaultdict[Path, int]


@contextmanager
def record_opened_files(names_by_file: Mapping[Path, str]) -> Iterator[set[str] | None]:
    """Yield a set that receives the names of the opened files on exit.

    Yield None if not every file can be watched.
    """
    files = [file for file in names_by_file if file.is_file() and not file.is_symlink()]
    with _watch_paths(files, _IN_OPEN | _IN_ONESHOT) as read_events:
        if not read_events:
            yield None
            return
        opened: set[str] = set()
        yield opened
        events = read_events()
        opened.update(
            names_by_file[file] for file in files if events is None or events[file] & _IN_OPEN
        )


@contextmanager
def watch_touched_files(directories: Collection[Path]) -> Iterator[Callable[[], set[Path]]]:
    """Yield a function that lists the files in `directories` of which only attributes changed.

    Each call covers the time since the previous one. It lists nothing if events may be missing.
    """
    if len(directories) > _MAX_WATCHED_DIRECTORIES:
        directories = ()
    with _watch_paths(directories, _IN_ATTRIB | _IN_MODIFY | _IN_MOVE_CREATE_DELETE) as read_events:

        def list_touched_files() -> set[Path]:
            events = read_events() if read_events else None
            return {path for path, mask in (events or {}).items() if mask == _IN_ATTRIB}

        yield list_touched_files


@contextmanager
def _watch_paths(
    paths: Collection[Path], mask: int
) -> Iterator[Callable[[], _EventMasks | None] | None]:
    """Yield a function that reads the queued events, or None if not every path can be watched."""
    if sys.platform != "linux":
        yield None
        return
    libc = ctypes.CDLL(None)
    descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
    if descriptor < 0:  # the user's limit on inotify instances is reached
        yield None
        return
    try:
        paths_by_watch = defaultdict(list)  # Hard links share a watch.
        for path in paths:
            watch = libc.inotify_add_watch(descriptor, bytes(path), ctypes.c_uint32(mask))
            paths_by_watch[watch].append(path)
        has_failed = -1 in paths_by_watch  # as when the user's limit on watches is reached
        yield None if has_failed else partial(_read_events, descriptor, paths_by_watch)
    finally:
        os.close(descriptor)


def _read_events(descriptor: int, paths_by_watch: Mapping[int, list[Path]]) -> _EventMasks | None:
    """Return the union of each path's queued events, or None if the queue overflowed."""
    data = bytearray()
    with suppress(BlockingIOError):
        while True:
            data += os.read(descriptor, 65536)
    masks: _EventMasks = defaultdict(int)
    offset = 0
    while offset < len(data):
        watch, mask, _, name_length = _EVENT.unpack_from(data, offset)
        if mask & _IN_Q_OVERFLOW:
            return None
        offset += _EVENT.size + name_length
        name = os.fsdecode(bytes(data[offset - name_length : offset]).rstrip(b"\0"))
        for path in paths_by_watch[watch]:
            masks[path / name] |= mask
    return masks
