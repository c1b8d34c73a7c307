"""Runs at the start of every Python process of a test command, so it must import little."""

from __future__ import annotations

import os
import sys

_CONFIG_VARIABLE = "SCOREGATE_HOOK_CONFIG"
_PLUGIN = f"{__package__}.pytest_plugin"

INVOCATION = ([sys.executable, *getattr(sys, "orig_argv", ())[1:]], os.getcwd(), dict(os.environ))  # noqa: PTH109
"""How to start this process again: its arguments, directory and environment."""


def install_hooks() -> None:
    if _CONFIG_VARIABLE in os.environ:
        sys.meta_path.insert(0, _RunnerImportDetector())
    if "SCOREGATE_TRACE" in os.environ:
        from .line_tracer import TRACER

        TRACER.start()
    _import_shadowed_sitecustomize()


class _RunnerImportDetector:
    """A meta path finder that only detects the import of a test runner."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name.startswith("_pytest."):
            _add_pytest_plugin(sys.modules.get("_pytest.config"))
        elif name == "unittest.main":
            from .unittest_runner import install

            install()
        elif name == "django.core.management" and "--shuffle" in sys.argv:
            _set_django_shuffle_seed()
        elif name == "coverage.cmdline" and _CONFIG_VARIABLE in os.environ:
            _disable_coverage_threshold()


def _set_django_shuffle_seed() -> None:
    index = sys.argv.index("--shuffle") + 1
    if _CONFIG_VARIABLE in os.environ and not "".join(sys.argv[index : index + 1]).isdigit():
        from .channel import Channel

        sys.argv.insert(index, str(Channel().seed))


def _disable_coverage_threshold() -> None:
    """Let `coverage report` pass in a partial run, so that the exit code is that of other steps."""
    from .channel import Channel

    if not Channel().is_whole_commit and "coverage.results" in sys.modules:
        vars(sys.modules["coverage.results"])["should_fail_under"] = lambda *_: False


def _add_pytest_plugin(config: object) -> None:
    """Add the plugin to `default_plugins` of `config`, the module `_pytest.config`.

    Setting `PYTEST_PLUGINS` would break a child process that inherits it without `PYTHONPATH`.
    """
    plugins = getattr(config, "default_plugins", None)
    if plugins and _PLUGIN not in plugins and _CONFIG_VARIABLE in os.environ:
        from .channel import Channel

        vars(config)["default_plugins"] = (*plugins, _PLUGIN)
        channel = Channel()
        channel.write_marker("attached")
        channel.remove_instrumentation("PYTEST_ADDOPTS")


def _import_shadowed_sitecustomize() -> None:
    """Restore `sys.path`, and import the `sitecustomize` module that this hook shadows."""
    # If a traced test runs the gate, each of the two checks has added a directory.
    sys.path[:] = [entry for entry in sys.path if not os.access(f"{entry}/{__package__}", os.F_OK)]
    hook_module = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        sys.modules["sitecustomize"] = hook_module
        if error.name != "sitecustomize":
            raise
