"""`gate init`: detect and test the project's commands, then write a policy and workflows."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import yaml

from gate.cli import write_stdout
from gate.cli.init_trial import TrialStatus, print_command, run_trial
from gate.extensions.agent_hooks.install import AGENTS, render_agent_files
from gate.git.history import History
from gate.git.repository import open_repository
from gate.git.tree import DiskDirectory
from gate.git.worktree import create_snapshot
from gate.github.shared_policy import create_local_policy_reader
from gate.github.workflows import (
    GATE_WORKFLOW,
    PLACEHOLDER_ACTION,
    ActionReference,
    render_workflows,
)
from gate.model.policy import STAGES, Command
from gate.pipeline import REGISTRY, create_policy_loader
from gate.policy.detection import detect_toolchain
from gate.policy.load import POLICY_FILES, find_policy_path
from gate.support.files import write_atomically
from gate.support.terminal import escape_control_characters

_EXIT_UNUSABLE_POLICY = 1
_POLICY_HEADER = "# Scoregate's policy. A pull request is checked with the base branch's version.\n"
_TOOLCHAIN_EXAMPLE = """\
# No command was detected. Until one runs, every change to code needs a manual review.
# toolchain:
#   setup: make deps
#   test: make test
"""
_OPTION_EXAMPLES = """
# boundary:
#   out_of_scope: [migrations/]  # no pull request may change these paths
# rules:
#   todo-added: off              # `gate explain` lists the rules
# borderline: approve            # a borderline pull request needs a maintainer's approval
# self_waive: true               # maintainers may waive findings on their own pull requests
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--no-run", action="store_true", help="do not run the detected commands")
    parser.add_argument("--force", action="store_true", help="overwrite existing files")
    parser.add_argument("--action", metavar="OWNER/REPO@REF", help="the action that workflows use")
    parser.add_argument(
        "--single-job",
        action="store_true",
        help="write one workflow with one job, if you trust all authors",
    )
    parser.add_argument("--agent", choices=AGENTS, help="add its stop hook and instructions")


def run_subcommand(options: Namespace) -> int:
    action = ActionReference.parse(options.action) if options.action else PLACEHOLDER_ACTION
    agent = AGENTS.get(options.agent)
    with open_repository(Path.cwd()) as repository:
        root = repository.root
    # Render these first, so that nothing is written if the agent's settings are invalid.
    agent_files = dict(render_agent_files(agent, DiskDirectory(root))) if agent else {}
    needs_only_agent = agent and (root / GATE_WORKFLOW).exists() and not options.force
    steps, is_usable = ([], True) if needs_only_agent else _set_up_gate(options, action)
    for name, text in agent_files.items():
        _write_file(root, name, text, force=True)
    if agent and agent_files:
        steps += agent.next_steps
    elif agent:
        _print_line("The stop hook and the instructions are already installed.")
    if steps:
        write_stdout("\nNext:\n" + "".join(f"  {n}. {step}\n" for n, step in enumerate(steps, 1)))
    return 0 if is_usable else _EXIT_UNUSABLE_POLICY


def _set_up_gate(options: Namespace, action: ActionReference) -> tuple[list[str], bool]:
    """Write the policy and the workflows.

    Return the steps that remain for the user, and whether a pull request can pass the policy.
    """
    statuses: dict[Command, TrialStatus] = {}
    with open_repository(Path.cwd()) as repository:
        root, commit = repository.root, History(repository).resolve_commit("HEAD")
        tree = create_snapshot(repository, REGISTRY.roles)
        policy_name = find_policy_path(tree)
        commands = detect_toolchain(tree, REGISTRY, with_setup=True, report_notice=_print_line)
        files = {}
        # `pyproject.toml` has other settings too, and a new policy file would shadow its policy.
        if policy_name and (not options.force or policy_name == "pyproject.toml"):
            _print_line(f"Kept the policy in {policy_name}.")
            loader = create_policy_loader(create_local_policy_reader())
            declared_commands = loader.load_file(root / policy_name, tree).toolchain
            commands = commands if declared_commands is None else declared_commands
        else:
            policy_name = policy_name or POLICY_FILES[0]
            files[policy_name] = _render_policy(commands)
        files |= render_workflows(
            REGISTRY.find_ci_setups(commands), tree, action, single_job=options.single_job
        )
        if not commands:
            _print_line("No command was detected. Add your tests under `toolchain` in the policy.")
        elif options.no_run:
            for command in commands:
                print_command(command)
        else:
            statuses = run_trial(repository, tree, commit, commands)
    written = [_write_file(root, name, text, force=options.force) for name, text in files.items()]
    if failed := [c for c, status in statuses.items() if status is TrialStatus.UNUSABLE]:
        return _list_repair_steps(failed, policy_name), False
    steps = _list_next_steps(action) if any(written) or statuses else []
    if TrialStatus.NOT_TRIED in statuses.values():
        steps.insert(0, "Install the missing tools and run `gate init` again, to try each command.")
    return steps, True


def _list_repair_steps(failed_commands: Sequence[Command], policy_name: str) -> list[str]:
    scope = "" if any(not c.paths for c in failed_commands) else " that touches these projects"
    _print_line(
        f"\nDo not commit these files yet: the policy would fail every pull request{scope}."
    )
    return [
        *(f"In {policy_name}, fix or remove `{command.label}`." for command in failed_commands),
        "If a command needs a package, a file or a variable, provide it in `setup` or in the "
        "command. If it needs a service such as a database, start that here and in the workflow.",
        "Run `gate init` again. It keeps your edits and tries the commands.",
    ]


def _list_next_steps(action: ActionReference) -> list[str]:
    steps = [
        f"Make sure that the action's repository has the ref `{action.ref}`. If it is private, "
        "share it under Settings > Actions > General > Access.",
        "Commit these files to the default branch.",
        "Open a pull request. It gets a comment and a check named `gate`.",
        "Make `gate` a required check in the branch's rules.",
    ]
    if action == PLACEHOLDER_ACTION:
        steps.insert(0, f"In the workflows, change `{action.repository}` to your copy of the gate.")
    return steps


def _render_policy(commands: Sequence[Command]) -> str:
    toolchain = {}
    for stage in STAGES:
        if entries := [_serialize_command(c) for c in commands if c.stage == stage]:
            toolchain[stage] = entries[0] if len(entries) == 1 else entries
    text = yaml.safe_dump({"toolchain": toolchain}, sort_keys=False, allow_unicode=True, width=1000)
    return _POLICY_HEADER + (text if toolchain else _TOOLCHAIN_EXAMPLE) + _OPTION_EXAMPLES


def _serialize_command(command: Command) -> object:
    fields = {
        "cwd": None if command.cwd == "." else command.cwd,
        "paths": list(command.paths),
        "report": list(command.report),
        "coverage": list(command.coverage),
    }
    non_default = {key: value for key, value in fields.items() if value}
    return {"run": command.run, **non_default} if non_default else command.run


def _write_file(root: Path, name: str, text: str, *, force: bool) -> bool:
    """Return whether the file was written."""
    path = DiskDirectory(root).require_path(name)
    if path.exists() and not force:
        _print_line(f"Kept {name}, which exists. `--force` overwrites it.")
        return False
    write_atomically(path, text)
    _print_line(f"Wrote {name}")
    return True


def _print_line(line: str) -> None:
    write_stdout(f"{escape_control_characters(line)}\n")
