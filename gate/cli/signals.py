"""Convert termination signals into `KeyboardInterrupt`, so that cleanup stops child processes."""

import signal
import sys
from typing import NoReturn

_TERMINATION_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RETRY_SECONDS = 0.01


def install_handlers() -> None:
    for signal_number in _TERMINATION_SIGNALS:
        signal.signal(signal_number, _raise_interrupt)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _TERMINATION_SIGNALS)  # the mask is inherited
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if inherited as ignored, every exit code is 0


def retry_interrupt(unraisable: sys.UnraisableHookArgs) -> None:
    """Raise a discarded `KeyboardInterrupt` again after `_RETRY_SECONDS`.

    This is a `sys.unraisablehook`: Python discards exceptions from finalizers and fork hooks.
    """
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        signal.signal(signal.SIGALRM, _raise_interrupt)
        signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)
    else:
        sys.__unraisablehook__(unraisable)


def _raise_interrupt(*_: object) -> NoReturn:
    """Raise `KeyboardInterrupt`, and ignore later signals so that cleanup can finish."""
    for signal_number in _TERMINATION_SIGNALS:
        signal.signal(signal_number, signal.SIG_IGN)
    # Also block them, because git installs handlers even for ignored signals.
    signal.pthread_sigmask(signal.SIG_BLOCK, _TERMINATION_SIGNALS)
    raise KeyboardInterrupt
