"""Tools that replace GitHub's runner. Missing ones are installed in `GATE_RIG`.

These tests need root on Debian, with npm and micromamba.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.github import GitHub
from tests.support.openapi import validate_request
from tests.support.project import GATE_TOKEN, PYTHON_VERSION, ROOT


class ToolInstaller:
    def __init__(self, directory):
        self.directory = directory
        directory.mkdir(parents=True, exist_ok=True)

    def run(self, *arguments, **options):
        process = subprocess.run(
            list(map(str, arguments)), capture_output=True, text=True, **options
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout.strip()

    def install_debian(self, program):
        if not shutil.which(program):
            self.run("apt-get", "update")
            self.run("apt-get", "install", "--yes", "--no-install-recommends", program)
        return program

    def install_conda(self, program):
        prefix = self.directory / "tools"
        if not (prefix / "bin" / program).exists():
            self.run(
                "micromamba", "create", "-yp", prefix, "-c", "conda-forge", "act", "actionlint"
            )
        return prefix / "bin" / program

    def install_pypi(self, program):
        venv = self.directory / "python"
        if not (venv / "bin/zizmor").exists():
            self.run(sys.executable, "-m", "venv", venv)
            self.run(venv / "bin/pip", "install", "zizmor", "check-jsonschema")
        return venv / "bin" / program

    def install_npm(self, package):
        path = self.directory / "npm/node_modules" / package
        if not path.exists():
            self.run("npm", "install", "--prefix", self.directory / "npm", package)
        return path


@pytest.fixture(scope="session")
def tools():
    return ToolInstaller(
        Path(os.environ.get("GATE_RIG") or Path.home() / ".cache/scoregate-rig").resolve()
    )


@pytest.fixture(scope="session")
def image(tools):
    """The real Dockerfile. Local images replace the Python image and the micromamba image."""
    storage = tools.directory / "storage.conf"
    storage.write_text(
        f'[storage]\ndriver="overlay"\ngraphroot="{tools.directory}/store"\nrunroot="{tools.directory}/run"\n'
    )
    settings = [f"CONTAINERS_STORAGE_CONF={storage}", "BUILDAH_ISOLATION=chroot"]
    buildah = ["env", *settings, tools.install_debian("buildah")]
    bundle = "/etc/ssl/certs/ca-certificates.crt"
    base = re.match(r"FROM (\S+)", (ROOT / "Dockerfile").read_text())[1]
    if base not in tools.run(*buildah, "images", "--format", "{{.Name}}:{{.Tag}}"):
        if not (archive := tools.directory / "base.tar").exists():
            packages = "--include=ca-certificates"
            mmdebstrap = tools.install_debian("mmdebstrap")
            tools.run(mmdebstrap, "--mode=root", "--variant=apt", packages, "bookworm", archive)
        root = tools.run(*buildah, "from", "scratch")
        tools.run(*buildah, "add", "-q", root, archive.resolve(), "/")
        python = tools.directory / f"python-{PYTHON_VERSION}"
        create = ["micromamba", "create", "-yp", python, "--relocate-prefix", "/usr/local"]
        tools.run(*create, "-c", "conda-forge", f"python={PYTHON_VERSION}", "pip")
        tools.run(*buildah, "add", "-q", root, python, "/usr/local")
        path = "PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"
        tools.run(*buildah, "config", "--env", path, "--env", f"PIP_CERT={bundle}", root)
        tools.run(*buildah, "commit", "-q", "--rm", root, base)
    micromamba_image = re.search(r"COPY --from=(\S+)", (ROOT / "Dockerfile").read_text())[1]
    if micromamba_image not in tools.run(*buildah, "images", "--format", "{{.Name}}:{{.Tag}}"):
        root = tools.run(*buildah, "from", "scratch")
        tools.run(*buildah, "copy", "-q", root, shutil.which("micromamba"), "/bin/micromamba")
        tools.run(*buildah, "commit", "-q", "--rm", root, micromamba_image)
    certificate_mount = ["-v", f"{bundle}:{bundle}:ro"]
    tools.run(
        *buildah, "build", "--layers", "--pull-never", *certificate_mount, "-t", "scoregate", ROOT
    )
    return buildah, certificate_mount


@pytest.fixture(scope="session")
def openapi(tools):
    file = tools.install_npm("@octokit/openapi") / "generated/api.github.com.json"
    return json.loads(file.read_bytes())


@pytest.fixture
def github(openapi):
    """The fake server. Every request and response must match GitHub's OpenAPI description."""
    with closing(GitHub(GATE_TOKEN)) as server:
        yield server
    for record in server.requests:
        validate_request(openapi, record)
