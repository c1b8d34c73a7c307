import gc
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from gate.execution.evidence.confinement import Confinement
from tests.support.github import GitHub
from tests.support.project import (
    FAST_PYTEST_OPTIONS,
    FAST_PYTEST_VARIABLE,
    GATE_TOKEN,
    ROOT,
    Project,
)
from tests.support.tools import TOOLS_DIRECTORY, report_missing_tool

TOOL_PATH = ("conda/bin", "runners/bin", "jvm-dotnet/bin", "jvm-dotnet/lib/dotnet")
TELEMETRY_OPT_OUTS = ("DO_NOT_TRACK", "DOTNET_CLI_TELEMETRY_OPTOUT", "TURBO_TELEMETRY_DISABLED")
MEMORY_DIRECTORY = Path("/dev/shm")
MIN_FREE_BYTES = 6 * 2**30

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_configure(config):
    directories = (TOOLS_DIRECTORY / name for name in TOOL_PATH)
    os.environ["PATH"] = os.pathsep.join([*map(str, directories), os.environ["PATH"]])
    # The tests create and delete many small files, which takes a tenth of their time on a disk.
    # A container sees the host's `/dev/shm`, in which its user cannot enter pytest's directory.
    uses_containers = config.option.markexpr == "actions"
    if not (uses_containers or "TMPDIR" in os.environ) and can_hold_projects(MEMORY_DIRECTORY):
        os.environ["TMPDIR"] = tempfile.tempdir = str(MEMORY_DIRECTORY)


def can_hold_projects(directory):
    return (
        os.access(directory, os.W_OK)
        and shutil.disk_usage(directory).free >= MIN_FREE_BYTES
        and not os.statvfs(directory).f_flag & os.ST_NOEXEC
    )


def pytest_collection_finish():
    """Keep the garbage collector from traversing the collected tests during each check."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One extra worker uses the CPU while another waits for a timeout or a registry."""
    return (os.process_cpu_count() or 1) + 1


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        if not shutil.which(program := mark.args[0]):
            report_missing_tool(program)


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    """Isolate tests from the machine's git settings, cache, and GitHub and Make variables."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GIT_", "INPUT_", "RUNNER_", "PYTEST_", "MAKE", "MFLAGS")):
            monkeypatch.delenv(name)
    # `tmp_path_factory.mktemp` would list the directories of all earlier tests.
    caches = tmp_path_factory.getbasetemp() / "caches"
    caches.mkdir(exist_ok=True)
    environment = {
        **{f"GIT_{role}_NAME": "Case" for role in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{role}_EMAIL": "case@example.com" for role in ("AUTHOR", "COMMITTER")},
        **dict.fromkeys(TELEMETRY_OPT_OUTS, "1"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GITHUB_TOKEN": GATE_TOKEN,
        "GATE_DEBUG": "1",
        "XDG_CACHE_HOME": tempfile.mkdtemp(prefix="cache", dir=caches),
        # With an empty build cache, each Go test would compile the standard library.
        "GOCACHE": str(TOOLS_DIRECTORY / "go-cache"),
        # Go's tools spend a fifth of their time on garbage collection and idle threads.
        "GOGC": "off",
        "GOMEMLIMIT": "1GiB",
        "GOMAXPROCS": "1",
        # npm and the runners would otherwise compile their code again in each sandbox.
        "NODE_COMPILE_CACHE": str(caches / "node"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        # The projects under test need none of this project's plugins, which are slow to load.
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        # The tests in `ecosystems` run pytest with its defaults.
        FAST_PYTEST_VARIABLE: FAST_PYTEST_OPTIONS,
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True)
def serial_parsing(monkeypatch):
    """Do not fork a worker of pytest-xdist, which has a thread that `threading` does not count."""
    monkeypatch.setattr("gate.support.parallel._MAX_WORKERS", 0)


@pytest.fixture(autouse=True)
def writable_logs(monkeypatch, tmp_path_factory):
    """Let mutants write the logs that tests read, even if those are not in `/dev/shm`."""
    create_script = Confinement.create_script

    def allow_logs(confinement, argv, cache_directories):
        directories = [*cache_directories, str(tmp_path_factory.getbasetemp())]
        return create_script(confinement, argv, directories)

    monkeypatch.setattr(Confinement, "create_script", allow_logs)


@pytest.fixture
def project(tmp_path):
    """An empty directory. Call `start` to create the repository."""
    return Project(tmp_path)


@pytest.fixture
def github():
    with closing(GitHub(GATE_TOKEN)) as server:
        yield server


@pytest.fixture
def shop(project):
    """A small Python project with three passing tests, on the branch `pr`."""
    return project.start(starter="shop")


@pytest.fixture(scope="session")
def samples():
    """The directory of third-party sample files, which this repository does not contain."""
    directory = Path(os.environ.get("GATE_SAMPLES") or ROOT.parent / "shared" / "data")
    if not directory.is_dir():
        pytest.skip("no third-party samples: set GATE_SAMPLES to their directory")
    return directory


@pytest.fixture(scope="session")
def yarn_programs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("yarn")
    install = ["npm", "install", "--no-audit", "--no-fund", "--prefix", directory]
    subprocess.run([*install, "@yarnpkg/cli-dist@4"], check=True, capture_output=True)
    return directory / "node_modules/.bin"


@pytest.fixture
def yarn(project, monkeypatch, yarn_programs):
    """Put Yarn 4 on `PATH`, without network access."""
    monkeypatch.setenv("PATH", str(yarn_programs), prepend=os.pathsep)
    monkeypatch.setenv("YARN_GLOBAL_FOLDER", str(project.temp_directory / "yarn"))
    for setting in ("NETWORK", "TELEMETRY", "IMMUTABLE_INSTALLS"):
        monkeypatch.setenv(f"YARN_ENABLE_{setting}", "0")
