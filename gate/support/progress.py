"""Shows what the gate is doing on one line of a terminal, once it has been silent for a second.

A timer signal redraws the line, because a thread would prevent forking the parser's workers.
"""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_DELAY_SECONDS = 1.0
_INTERVAL_SECONDS = 0.1
_FRAMES = "|/-\\"
_STDERR = 2
_ERASE_LINE = "\r\x1b[K"


class ProgressLine:
    def __init__(self) -> None:
        self.is_enabled = False
        self._labels: list[str] = []
        self._start_time = 0.0
        self._is_drawn = False

    @contextmanager
    def enable(self, title: str) -> Iterator[None]:
        """Do nothing unless standard error is a terminal. Only the main thread may call this."""
        if not os.isatty(_STDERR) or os.environ.get("TERM") == "dumb":
            yield
            return
        self.is_enabled, self._start_time = True, time.monotonic()
        previous_handler = signal.signal(signal.SIGALRM, lambda *_: self._draw(title))
        self._start_timer()
        try:
            yield
        finally:
            self._erase()
            self.is_enabled = False
            signal.signal(signal.SIGALRM, previous_handler)

    @contextmanager
    def show_step(self, label: str) -> Iterator[None]:
        """`label` must have no control characters. Concurrent steps are shown together."""
        self._labels.append(label)
        try:
            yield
        finally:
            self._labels.remove(label)

    @contextmanager
    def pause(self) -> Iterator[None]:
        """Keep the line off the terminal while the block writes other output."""
        if self.is_enabled:
            self._erase()
        try:
            yield
        finally:
            if self.is_enabled:
                self._start_timer()

    def _start_timer(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, _DELAY_SECONDS, _INTERVAL_SECONDS)

    def _draw(self, title: str) -> None:
        seconds = time.monotonic() - self._start_time
        frame = _FRAMES[int(seconds / _INTERVAL_SECONDS) % len(_FRAMES)]
        text = f"{frame} {seconds:.0f} s  {' · '.join(self._labels) or title}"
        self._is_drawn = True
        # The escape sequences turn off wrapping, since only the last row of a line is erased.
        _write(f"{_ERASE_LINE}\x1b[?7l{text}\x1b[?7h")

    def _erase(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        if self._is_drawn:
            self._is_drawn = False
            _write(_ERASE_LINE)


def _write(text: str) -> None:
    """Bypass `sys.stderr`, whose buffer the interrupted code may have locked."""
    with suppress(OSError):
        os.write(_STDERR, text.encode(errors="replace"))


PROGRESS = ProgressLine()
