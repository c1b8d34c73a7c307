"""Handle file ownership: a container starts as root, but the runner's user owns the workspace."""

import json
import os
import pwd
from pathlib import Path

from gate.github.job import Job, create_git_config_env


def switch_to_owner(workspace: Path) -> None:
    """Drop root privileges, so that no root-owned file remains however the run ends."""
    status = workspace.stat()
    if os.getuid() != 0 or status.st_uid == 0:
        return
    if all(account.pw_uid != status.st_uid for account in pwd.getpwall()):
        # Many tools fail for a uid that has no passwd entry.
        with Path("/etc/passwd").open("a") as passwd:
            passwd.write(f"runner:x:{status.st_uid}:{status.st_gid}::{Path.home()}:/bin/bash\n")
    os.setgroups([])
    os.setgid(status.st_gid)
    os.setuid(status.st_uid)


def trust_checkout(job: Job) -> None:
    """Set `safe.directory` for the gate and the project's commands, in the environment only."""
    os.environ.update(create_git_config_env(os.environ, ("safe.directory", str(job.checkout))))
    if not job.checkout.exists() or job.checkout.stat().st_uid == os.geteuid():
        return
    # Before 2.38, git reads `safe.directory` only from the system and global files.
    system_file = os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")
    config_file = job.temp_directory / "scoregate.gitconfig"
    config_file.write_text(
        f"[include]\npath = {_quote_value(system_file)}\n"
        f"[safe]\ndirectory = {_quote_value(str(job.checkout))}\n",
        "utf-8",
    )
    os.environ["GIT_CONFIG_SYSTEM"] = str(config_file)


def _quote_value(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)  # git's config syntax has the same escapes
