"""Runs a command in a given workspace, shows progress, and redacts the result."""

import os
import sys

from gate.execution.command import execute_command
from gate.execution.evidence.mutation_run import run_mutants
from gate.execution.redaction import redact_run
from gate.execution.secret_files import load_secrets
from gate.git.repository import Repository
from gate.model.runs import PREPARATION_STAGES, Run, RunRequest, Workspace
from gate.plugins.registry import Registry
from gate.support.formatting import truncate_text
from gate.support.process import ShellRunner
from gate.support.progress import PROGRESS
from gate.support.secrets import Redactor
from gate.support.terminal import escape_control_characters

_MAX_LABEL_LENGTH = 60


class CommandRunner:
    def __init__(self, shell: ShellRunner, repository: Repository, registry: Registry) -> None:
        self.shell = shell
        self._repository = repository
        self._registry = registry
        self._redactor = self._create_redactor()

    def run(self, request: RunRequest, workspace: Workspace) -> Run:
        command = request.command
        directory = workspace.root / command.cwd
        # The text of `error` is part of waiver fingerprints.
        if not directory.is_dir():
            return Run(1, error=f"the folder `{command.cwd}` does not exist")
        if not directory.resolve().is_relative_to(workspace.root.resolve()):
            return Run(1, error=f"the folder `{command.cwd}` is a link out of the repository")
        label = self._format_label(request)
        if not PROGRESS.is_enabled:
            print(f"gate: {label}\n", end="", file=sys.stderr, flush=True)
        with PROGRESS.show_step(label):
            temp_directory = self._repository.temp_directory
            execute = run_mutants if request.mutation else execute_command
            run = execute(request, self._registry, workspace, self.shell, temp_directory)
        if command.stage in PREPARATION_STAGES:  # it may have written a `.env` file
            self._redactor = self._create_redactor()
        return redact_run(run, self._redactor, request.tree)

    def _format_label(self, request: RunRequest) -> str:
        """Return one line without `#`, so that it cannot contain a GitHub workflow command."""
        words = self._redactor.redact(request.command.display_name).replace("#", "").split()
        script = escape_control_characters(truncate_text(" ".join(words), _MAX_LABEL_LENGTH))
        return f"{request.command.stage} on {request.purpose}: {script}"

    def _create_redactor(self) -> Redactor:
        return Redactor(load_secrets(self._repository, self._registry, os.environ))
