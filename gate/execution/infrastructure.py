"""Classifies a command failure as an infrastructure error or as caused by the change."""

from enum import StrEnum
from functools import cache
from typing import NamedTuple

from gate.model.change import Change
from gate.model.roles import FileRoles
from gate.model.runs import PREPARATION_STAGES, CommandComparison, Run
from gate.model.tree import FileTree
from gate.support.code_text import compile_regex
from gate.support.errors import GateError

_MAX_LINE_LENGTH = 1000


class InfrastructureCause(StrEnum):
    """The values are part of waiver fingerprints."""

    NETWORK = "the network fails"
    DISK = "the disk is full"
    MEMORY = "memory runs out"
    PERMISSION = "a permission is missing"


_ERROR_PATTERNS = {
    InfrastructureCause.NETWORK: (
        r"(?i:could(?: not|n't) resolve (?:host|proxy)|temporary failure (?:in name|resolving)"
        r"|name or service not known|no such host|unknown host|dns error|network is unreachable"
        r"|connection (?:refused|reset|timed out)|(?:read|operation) timed out|i/o timeout"
        r"|handshake timeout|certificate[ _]verify[ _]failed|unable to get local issuer"
        r"|too many requests|bad gateway|service unavailable|gateway time-?out|too many 5\d\d)"
        r"|\bE(?:AI_AGAIN|NOTFOUND|CONNRE(?:SET|FUSED)|(?:SOCKET)?TIMEDOUT|NETUNREACH)\b"
        r"|\bcode E(?:429|50\d)\b"
    ),
    InfrastructureCause.DISK: r"(?i:no space left on device|disk quota exceeded)|\bENOSPC\b",
    InfrastructureCause.MEMORY: (
        r"(?i:cannot allocate memory|out of memory)|\bENOMEM\b|\d Killed |^Killed$"
    ),
    InfrastructureCause.PERMISSION: (
        r"\bEACCES\b|\[Errno 13\]|\(os error 13\)|are you root\?|Read-only file system"
        r"|externally-managed-environment|\(publickey\)|\bcode E401\b|\b401 Unauthorized"
    ),
}


class InfrastructureFailure(NamedTuple):
    cause: InfrastructureCause
    line: str


def detect_infrastructure_failure(
    run: Run, tree: FileTree, roles: FileRoles
) -> InfrastructureFailure | None:
    """Return the last infrastructure error in the output of a failed setup or build of `tree`."""
    if run.succeeded:
        return None
    read_sources = cache(lambda: _read_mentioned_sources(run.output, tree, roles))
    lines = (line for line in reversed(run.output.split("\n")) if len(line) <= _MAX_LINE_LENGTH)
    for line in lines:
        for cause, pattern in _ERROR_PATTERNS.items():
            match = compile_regex(pattern).search(line)
            # A compiler quotes the code around an error, which may contain any text.
            if match and not any(match[0].encode() in source for source in read_sources()):
                return InfrastructureFailure(cause, line.strip())
    return None


def _read_mentioned_sources(output: str, tree: FileTree, roles: FileRoles) -> list[bytes]:
    """Read the code files that `output` names, except shell scripts, which print real errors."""
    is_mentioned = cache(lambda name: "." in name and not name.endswith(".sh") and name in output)
    paths = (path for path in tree.paths if is_mentioned(path.rpartition("/")[2]))
    return [data for _, data in tree.read_many(filter(roles.is_code, paths))]


def raise_on_infrastructure_failure(
    comparison: CommandComparison, change: Change, *, runner_advice: str | None
) -> None:
    """Raise `GateError` if the base has the same infrastructure error, or if a rerun passes.

    In the container, `runner_advice` says how to use the runner action instead.
    """
    command, head, base = comparison.command, comparison.head, comparison.base
    tool = comparison.missing_tool
    is_project_script = command.stage == "criterion" and "/" in (tool or "")
    if tool and command.is_optional:
        return
    if tool and not is_project_script:
        remedy = "Install it, or install it in `toolchain.setup`."
        if runner_advice:
            remedy = (
                "The container cannot access what earlier steps installed, so install it in "
                f"`toolchain.setup`.\n{runner_advice}"
            )
        raise GateError(f"`{command.label}` needs `{tool}`, which is not installed. {remedy}")
    if not (command.stage in PREPARATION_STAGES and base):
        return
    if comparison.head_rerun and comparison.head_rerun.succeeded:
        raise GateError(
            f"`{command.label}` failed, then passed from a clean state, so the change is not the "
            "cause. Run the check again; if that fails too, delete what the command installed."
        )
    failure = detect_infrastructure_failure(head, change.head, change.roles)
    if failure and detect_infrastructure_failure(base, change.base, change.roles):
        raise GateError(
            f"`{command.label}` fails on both the head and the base because {failure.cause} "
            f"(`{failure.line}`). Fix this on the machine, and run the check again."
        )
