"""Runs the CLI with resource limits, so that unbounded work fails only its test."""

import os
import resource
import subprocess
import sys

from tests.support.project import CliResult, Project

MIB = 2**20

# Far above what any test needs: they detect unbounded work, and do not measure speed.
_RESOURCE_LIMITS = {
    resource.RLIMIT_DATA: 1024 * MIB,
    resource.RLIMIT_CPU: 30,
    resource.RLIMIT_CORE: 0,
}


def _set_resource_limits():
    for kind, limit in _RESOURCE_LIMITS.items():
        resource.setrlimit(kind, (limit, limit))


class CappedProject(Project):
    def run_gate(self, *arguments, cwd=None):
        process = subprocess.run(
            [sys.executable, "-P", "-m", "gate", *map(str, arguments)],
            cwd=cwd or self.root,
            capture_output=True,
            encoding="utf-8",
            preexec_fn=_set_resource_limits,
        )
        assert process.returncode >= 0, f"Exceeded a resource limit: signal {-process.returncode}"
        assert "Traceback" not in process.stderr, process.stderr
        return CliResult(process.returncode, process.stdout, process.stderr)

    def extend_file(self, name, size):
        """Extend the file to `size` bytes, as a sparse file."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.truncate(path, size)


def create_padding(size, comment="#"):
    """Return a comment line that is longer than `size` bytes."""
    return f"{comment} {'x' * size}\n"


def list_blockers(result):
    return ["{rule} {path}".format(**finding) for finding in result["release_blocker_violations"]]
