"""The environment that the runner gives an action: inputs, the event and the server's URLs."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gate.github.client import Client
from gate.support.errors import GateError, suggest_alternative

MODES = ("full", "check", "publish", "recheck")

# These events get secrets and a write token even for a fork, and check out the default branch.
_PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run", "issue_comment")


def create_git_config_env(
    environment: Mapping[str, str], *settings: tuple[str, str]
) -> dict[str, str]:
    """Return the variables that append `settings` to the git configuration in `environment`."""
    start = int(environment.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(start + len(settings))}
    for index, (key, value) in enumerate(settings, start):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


@dataclass(frozen=True)
class Job:
    environment: Mapping[str, str] = field(repr=False)
    event: Mapping[str, Any] = field(repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Job:
        if not (path := environment.get("GITHUB_EVENT_PATH")):
            raise GateError("`gate action` runs only in GitHub Actions. Use `gate check` locally.")
        return cls(environment, json.loads(Path(path).read_bytes()))

    def get_input(self, name: str) -> str:
        return self.environment.get(f"INPUT_{name.upper()}", "").strip()

    def get_path_input(self, name: str) -> Path | None:
        return Path(value) if (value := self.get_input(name)) else None

    @property
    def mode(self) -> str:
        return self._get_choice_input("mode", MODES)

    @property
    def is_enforced(self) -> bool:
        return self._get_choice_input("enforce", ("true", "false")) == "true"

    @property
    def checkout(self) -> Path:
        """The directory in the `path` input, which is relative to the workspace."""
        return Path(self.get_input("path")).resolve()

    @property
    def output_directory(self) -> Path:
        return Path(self.get_input("out") or "scoregate-result")

    @property
    def temp_directory(self) -> Path:
        """The same path in each run of a job, so it does not change the run cache's key."""
        return Path(self._require_variable("RUNNER_TEMP"))

    @property
    def comment_key(self) -> str:
        """Distinguishes the comments of several gates on one pull request."""
        return self.get_input("name") or self.environment.get("GITHUB_JOB", "gate")

    @property
    def event_name(self) -> str:
        return self._require_variable("GITHUB_EVENT_NAME")

    @property
    def is_privileged(self) -> bool:
        return self.event_name in _PRIVILEGED_EVENTS

    @property
    def repository_url(self) -> str:
        return f"{self._server_url}/{self._require_variable('GITHUB_REPOSITORY')}"

    @property
    def run_url(self) -> str | None:
        """The URL of the workflow run that ran the project's commands."""
        trigger = self.event.get("workflow_run", {})
        is_follow_up = trigger.get("event") == "pull_request" and self.mode == "publish"
        run_id = trigger.get("id") if is_follow_up else self.environment.get("GITHUB_RUN_ID")
        return f"{self.repository_url}/actions/runs/{run_id}" if run_id else None

    @property
    def api_url(self) -> str:
        return self._require_variable("GITHUB_API_URL").rstrip("/")

    def create_client(self) -> Client:
        # Enterprise Server has `/api/v3` and `/api/graphql`.
        default_graphql_url = f"{self.api_url.removesuffix('/v3')}/graphql"
        graphql_url = self.environment.get("GITHUB_GRAPHQL_URL") or default_graphql_url
        repository = self._require_variable("GITHUB_REPOSITORY")
        return Client(self.api_url, graphql_url, repository, self.get_input("github-token"))

    def create_fetch_env(self) -> dict[str, str]:
        """Let git fetch from a private repository even if the checkout has no credentials."""
        if not (token := self.get_input("github-token")):
            return {}
        credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        key, header = f"http.{self._server_url}/.extraheader", f"AUTHORIZATION: basic {credentials}"
        # The empty value clears the checkout's header, because GitHub rejects duplicates.
        return create_git_config_env(self.environment, (key, ""), (key, header))

    @property
    def _server_url(self) -> str:
        return self.environment.get("GITHUB_SERVER_URL") or "https://github.com"

    def _require_variable(self, name: str) -> str:
        if value := self.environment.get(name):
            return value
        raise GateError(f"{name} is not set. GitHub's runner always sets it.")

    def _get_choice_input(self, name: str, choices: tuple[str, ...]) -> str:
        """The first of `choices` is the default."""
        value = self.get_input(name).lower() or choices[0]
        if value not in choices:
            suggestion = suggest_alternative(value, choices)
            raise GateError(f"The input `{name}` cannot be `{value}`. {suggestion}")
        return value
