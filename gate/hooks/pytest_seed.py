"""Give every pytest run the same random order. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import random
from collections.abc import Generator
from typing import Any

import pytest


class SeedPlugin:
    """A seed that the project sets takes precedence."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        options = vars(config.option)
        if options.get("randomly_seed") == "default":  # pytest-randomly
            options["randomly_seed"] = self._seed
        # pytest-random-order shuffles as soon as its seed lacks this prefix.
        if str(options.get("random_order_seed")).startswith("default:"):
            options["random_order_seed"] = f"default:{self._seed}"
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self) -> Generator[None, Any, None]:
        """Seed a hook that calls `random.shuffle`, but not the tests, whose flakiness must show."""
        state = random.getstate()
        random.seed(self._seed)
        yield
        random.setstate(state)
