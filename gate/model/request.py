"""What a command asks the gate to check."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from gate.model.findings import Waiver
from gate.model.policy import Policy, RemotePolicyReader
from gate.model.task import Issue


class CheckRequest(Struct, frozen=True, kw_only=True):
    directory: Path
    """Any directory in the checkout."""
    base: str | None = None
    base_name: str | None = None
    """The name to display for the base, if `base` is a commit id."""
    head: str | None = None
    """None for the working tree."""
    fetch_env: Mapping[str, str] | None = None
    policy_file: Path | None = None
    """A policy on disk that replaces the base's."""
    policy_name: str | None = None
    """The path of the base's policy, if it is not a default one."""
    read_remote_policy: RemotePolicyReader | None = None
    task: Path | None = None
    description: str = ""
    description_file: Path | None = None
    issues: Sequence[Issue] = ()
    load_waivers: Callable[[Policy], Sequence[Waiver]] = lambda _policy: ()
    skip_reason: str | None = None
    """If set, no command runs, and the result gives this reason."""
    in_workflow: bool = False
    """Untracked files are the output of earlier workflow steps, so commands may use them."""
    in_container: bool = False
    use_cache: bool = True
    excluded_paths: Sequence[Path] = ()
    """Inputs and outputs of this check, which are not part of the change if they are untracked."""
    use_model_review: bool = True
    baseline: Mapping[str, float] | None = None
    """The scores of an earlier run, to compare with."""
    prompt: Path | None = None
    profile: str | None = None
    model_key: str | None = None
    session_log: Path | None = None
