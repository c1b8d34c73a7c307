"""Provide the .NET SDK. Hosted runners have it."""

import re

from gate.plugins.ci_setup import CiSetup
from gate.plugins.project import Project

_SDK_VERSION = r'"version"\s*:\s*"(\d+)\.'
_TARGET_VERSION = r"<TargetFrameworks?>[^<]*\bnet(\d+)\.\d"


def _list_packages(project: Project) -> list[str]:
    """An SDK runs tests only for its own major version, so select the targeted one."""
    paths = (path for path in project.list_files() if path.endswith(("proj", ".props")))
    versions = re.findall(_SDK_VERSION, project.read_text("global.json")) or re.findall(
        _TARGET_VERSION, project.read_text(*paths)
    )
    return [f"dotnet={max(map(int, versions))}" if versions else "dotnet"]


CI_SETUP = CiSetup("dotnet", list_packages=_list_packages)
