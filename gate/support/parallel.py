"""Applies a pure function to many items in worker processes.

The workers are forked. The other start methods launch a new interpreter that imports modules from
the working directory, which is the pull request's checkout.
"""

import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any
lazy import multiprocessing
lazy from concurrent.futures import ProcessPoolExecutor, wait

_MAX_WORKERS = 3
_MIN_ITEMS_PER_WORKER = 16
"""With fewer items, starting a worker takes longer than processing them."""
_BYTES_PER_ITEM = 6000
"""A large input counts as several items of this size."""
_POLL_SECONDS = 0.5

type _ChunkProcessor[R] = Callable[[int], list[R]]

_process_chunk_in_worker: _ChunkProcessor[Any]


class LazyMap[T, R]:
    """The results of `function` for `items`, computed in chunks when they are first needed.

    Workers can compute them in advance. This process computes the chunks that no worker has started
    or completed, so an exception in `function` is raised here. Only results are pickled.
    """

    def __init__(self, function: Callable[[T], R], items: Sequence[T]) -> None:
        self._function = function
        self._items = items
        # Each chunk costs a message, but only small chunks keep every process busy until the end.
        self._chunk_size = math.isqrt(len(items)) // 3 + 1
        self._chunk_starts = range(0, len(items), self._chunk_size)
        self._get_chunk: _ChunkProcessor[R] = cache(self._process_chunk)
        self._pool_stack = ExitStack()

    @contextmanager
    def run_workers(self, total_bytes: int = 0) -> Iterator[None]:
        """Start workers, and terminate them when the block exits.

        `total_bytes` is the size of the input.
        """
        item_count = len(self._items)
        worker_count = _count_workers(max(item_count, total_bytes // _BYTES_PER_ITEM))
        with self._pool_stack:
            if worker_count := min(worker_count, item_count):
                with suppress(OSError, RuntimeError):  # out of processes, threads or semaphores
                    pool = _run_pool(worker_count, self._process_chunk, self._chunk_starts)
                    self._get_chunk = cache(self._pool_stack.enter_context(pool))
            yield

    def get_result(self, index: int) -> R:
        offset = index % self._chunk_size
        return self._get_chunk(index - offset)[offset]

    def collect_results(self) -> list[R]:
        """Return all results in input order, and terminate the workers."""
        with self._pool_stack:
            # The workers start with the first chunk, so this process starts with the last.
            chunks = [self._get_chunk(start) for start in reversed(self._chunk_starts)]
        return [result for chunk in reversed(chunks) for result in chunk]

    def _process_chunk(self, start: int) -> list[R]:
        return [self._function(item) for item in self._items[start : start + self._chunk_size]]


def _count_workers(item_count: int) -> int:
    """Leave one core for this process."""
    # macOS system libraries are not fork-safe, and forking with other threads can deadlock.
    if sys.platform != "linux" or threading.active_count() > 1:
        return 0
    cpu_count = os.process_cpu_count() or 1
    return min(cpu_count - 1, _MAX_WORKERS, item_count // _MIN_ITEMS_PER_WORKER)


@contextmanager
def _run_pool[R](
    worker_count: int, process_chunk: _ChunkProcessor[R], chunk_starts: range
) -> Iterator[_ChunkProcessor[R]]:
    """Submit every chunk, and yield a function that processes one, or waits for its worker."""
    process_locally = cache(process_chunk)
    last_starts = reversed(chunk_starts)

    def get_chunk(start: int) -> list[R]:
        chunk = process_or_receive(start)
        if all(future.done() for future in futures.values()):
            pool.shutdown()  # an idle worker still holds its memory
        return chunk

    def process_or_receive(start: int) -> list[R]:
        future = futures[start]
        if future.cancel():
            return process_locally(start)
        # Instead of waiting, process the chunks that the workers would reach last.
        while not future.done() and (last_start := next(last_starts, None)) is not None:
            if futures[last_start].cancel():
                process_locally(last_start)
        # The pool does not detect a worker that is killed while it sends a result.
        while not future.done() and len(multiprocessing.active_children()) >= worker_count:
            wait([future], _POLL_SECONDS)
        return future.result() if future.done() and not future.exception() else process_chunk(start)

    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(worker_count, context, _initialize_worker, (process_chunk,))
    try:
        futures = {start: pool.submit(_run_chunk, start) for start in chunk_starts}
        # The pool blocks on a partially sent result until the pipe has no writer. Close this
        # process's unused write end, or that read would block the interpreter's exit.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        yield get_chunk
    finally:
        pool.kill_workers()


def _initialize_worker(process_chunk: _ChunkProcessor[Any]) -> None:
    global _process_chunk_in_worker
    _process_chunk_in_worker = process_chunk
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A parent that receives SIGKILL cannot terminate its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_chunk(start: int) -> list[Any]:
    return _process_chunk_in_worker(start)
