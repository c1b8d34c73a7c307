from types import SimpleNamespace

import pytest

from gate.github import client as client_module
from gate.github import recheck
from gate.github.client import Client
from gate.github.event import PullRequest
from gate.github.permissions import PermissionChecker
from gate.support import http
from tests.support.github import REPOSITORY
from tests.support.job import Runner
from tests.support.project import GATE_TOKEN

POLICY = "toolchain: {}\nboundary: {out_of_scope: [locked/]}\n"


@pytest.fixture(autouse=True)
def sleeps(monkeypatch):
    """Replace `time.sleep`, and return the list of its arguments."""
    durations = []
    clock = SimpleNamespace(sleep=durations.append, time=lambda: 1000, monotonic=lambda: 0)
    for module in (client_module, http, recheck):
        monkeypatch.setattr(module, "time", clock)
    return durations


@pytest.fixture
def client(github):
    return Client(github.api_url, github.graphql_url, REPOSITORY, GATE_TOKEN)


@pytest.fixture
def permissions(client):
    return PermissionChecker(client)


@pytest.fixture
def pr(github):
    return PullRequest.from_payload(github.open_pull("a" * 40))


@pytest.fixture
def create_job(project, github):
    """Return a function that opens a pull request with `files`. `locked/` is out of scope."""

    def create_job(files, policy="", base=None, **fields):
        project.start({".gate.yml": POLICY + policy, "locked/a.md": "one\n", **(base or {})})
        runner = Runner(project.commit(files), github)
        runner.open_pull(**fields)
        return runner

    return create_job


@pytest.fixture
def passing_job(create_job):
    return create_job({"notes.md": "Hello.\n"})


@pytest.fixture
def blocked_job(create_job):
    return create_job({"locked/a.md": "two\n"})
