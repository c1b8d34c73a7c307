"""Scoregate checks that a pull request implements its task, stays in scope and passes its tests."""

__version__ = "1.2.0"
