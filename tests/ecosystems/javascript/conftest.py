import json
import os

import pytest

from tests.support.tools import find_node_modules, link_node_modules


@pytest.fixture
def web(project):
    """A Node.js project in which the tools from npm are installed."""
    link_node_modules(project)
    scripts = {"jest": "jest", "vitest": "vitest --globals", "lint": "eslint --fix ."}
    return project.start(
        {"package.json": json.dumps({"scripts": scripts}), ".gitignore": "node_modules"}
    )


@pytest.fixture
def node_tools(monkeypatch):
    """Put the tools from npm on `PATH`, without their update checks."""
    for modules in find_node_modules():
        monkeypatch.setenv("PATH", str(modules / ".bin"), prepend=os.pathsep)
    monkeypatch.setenv("TURBO_NO_UPDATE_NOTIFIER", "1")
    monkeypatch.setenv("pnpm_config_update_notifier", "false")
