"""Kills a forked trial whose mutant causes an endless loop, long before its timeout."""

from __future__ import annotations

import signal
import sys
import time
from itertools import count
from types import FrameType

from .line_tracer import acquire_tool_id

_MAX_JUMPS = 10_000
_MIN_TIMER_SECONDS = 0.001


class LoopLimit:
    """A trial must both loop and exceed `cpu_limit`. Unlike a timeout, neither depends on load."""

    def __init__(self) -> None:
        self._tool_id: int | None = None
        self._cpu_limit = 0.0
        self._jump_counter = count(1)

    def start(self, cpu_limit: float) -> None:
        self._tool_id, self._cpu_limit = acquire_tool_id(), cpu_limit
        if self._tool_id is not None:
            event = sys.monitoring.events.JUMP
            sys.monitoring.register_callback(self._tool_id, event, self._handle_jump)

    def watch_stack(self, frame: FrameType | None) -> None:
        """Count the jumps in the function that executes a mutant, and in its callers."""
        while frame and self._tool_id is not None:
            sys.monitoring.set_local_events(self._tool_id, frame.f_code, sys.monitoring.events.JUMP)
            frame = frame.f_back

    def _handle_jump(self, *_: object) -> object:
        """Leave the rest to a timer, since counting slows a loop. Its signal ends the process."""
        jump_count = next(self._jump_counter)
        if jump_count == _MAX_JUMPS:
            seconds = max(self._cpu_limit - time.process_time(), _MIN_TIMER_SECONDS)
            signal.setitimer(signal.ITIMER_PROF, seconds)
        return sys.monitoring.DISABLE if jump_count >= _MAX_JUMPS else None


LOOP_LIMIT = LoopLimit()
