"""`gate task new` and `gate task show`."""

import re
import sys
from argparse import ArgumentParser, Namespace
from copy import replace
from pathlib import Path

import yaml

from gate.cli import print_error, write_stdout
from gate.cli.next_goal import load_next_goal
from gate.extensions.agent_hooks.shown_task import ShownTask
from gate.git.changes import find_revisions, gather_change
from gate.git.repository import open_repository
from gate.git.tree import DiskDirectory
from gate.github.shared_policy import create_local_policy_reader
from gate.model.task import Task
from gate.pipeline import REGISTRY, TASK_FORMATS, create_policy_loader
from gate.reporters.brief import render_brief, render_missing_task
from gate.support import documents
from gate.support.errors import GateError
from gate.support.files import write_atomically
from gate.task import native, prose, trust
from gate.task.boundary import resolve_boundary
from gate.task.load import TaskLoader, TaskLookup, read_task_from_disk

_TASK_DIRECTORY = ".gate/tasks"
_COMMENTED_EXAMPLE = """\
# task_type: bug-fix   # or new-feature, refactor, security-fix, performance, migration, add-tests
# boundary:
#   in_scope: [src/cart.py, tests/]
#   out_of_scope: [migrations/, Changing the public API]
# acceptance_criteria:
#   - description: Stops at zero
#     verify: {test: "tests/test_cart.py::test_floor"}
#   - Reads well on a phone   # without `verify`, a test can cite its `id`, or a reviewer decides
"""


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    new_parser = actions.add_parser("new", help=f"write {_TASK_DIRECTORY}/NAME.yml")
    new_parser.add_argument("name", nargs="?", help="the file's name (default: from the goal)")
    new_parser.add_argument("--goal", metavar="TEXT", help="what is asked, in one sentence")
    new_parser.add_argument(
        "--from",
        dest="source_path",
        type=Path,
        metavar="PATH",
        help="an issue's text, a task directory or a spec directory; - reads standard input",
    )
    new_parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    new_parser.set_defaults(action=_create_task)
    show_parser = actions.add_parser("show", help="print the task and its boundaries")
    show_parser.add_argument("--base", metavar="REF", help="default: the default branch")
    show_parser.add_argument("--task", type=Path, metavar="PATH", help="default: find it")
    show_parser.add_argument(
        "--description", type=Path, metavar="FILE", help="the pull request's body"
    )
    show_parser.set_defaults(action=_show_task)


def run_subcommand(options: Namespace) -> int:
    options.action(options)
    return 0


def _create_task(options: Namespace) -> None:
    if not options.source_path and not (options.goal or "").strip():
        raise GateError("Specify `--goal`, or a file or directory with `--from`.")
    task = _read_source_task(options.source_path) if options.source_path else Task(options.goal, "")
    task = replace(task, goal=options.goal or task.goal)
    name = options.name or "-".join(re.findall(r"\w+", task.goal.lower())[:6])[:50] or "task"
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise GateError(f"`{name}` is not a valid file name. Use letters, digits and dashes.")
    with open_repository(Path.cwd()) as repository:
        root = repository.root
    path = f"{_TASK_DIRECTORY}/{name.removesuffix('.yml')}.yml"
    file = DiskDirectory(root).require_path(path)
    if file.exists() and not options.force:
        raise GateError(f"{path} exists. Choose another name, or use `--force`.")
    document = native.serialize_task(task)
    text = yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=100)
    write_atomically(file, text + _COMMENTED_EXAMPLE if list(document) == ["task_goal"] else text)
    if any(criterion.verify and criterion.verify.untrusted_run for criterion in task.criteria):
        print_error("The text's `run` commands were omitted. Manually add any that you trust.")
    if task.toolchain:
        print_error("The directory's `toolchain` was omitted. It belongs in .gate.yml.")
    write_stdout(f"Wrote {path}. It is agreed once it is on the base branch.\n")


def _read_source_task(path: Path) -> Task:
    if path.is_dir() or path.suffix.lower() in (".json", ".toml", ".yaml", ".yml"):
        if task := read_task_from_disk(TASK_FORMATS, path.resolve()):
            return task
        raise GateError(f"There is no task at {path}.")
    if path.suffix == ".md" and (task := read_task_from_disk(TASK_FORMATS, path.resolve())):
        return trust.remove_commands(task)
    if str(path) == "-":
        name, data = "standard input", sys.stdin.buffer.read(documents.MAX_BYTES + 1)
    else:
        name, data = str(path), documents.read_file(path)
    if not (text := documents.decode_text(data, name)).strip():
        raise GateError(f"{name} is empty.")
    return trust.remove_commands(prose.parse_prose_task(text, name))


def _show_task(options: Namespace) -> None:
    description = documents.read_text(options.description) if options.description else ""
    with open_repository(Path.cwd()) as repository:
        revisions = find_revisions(repository, options.base, None)
        change = gather_change(repository, revisions, REGISTRY.roles)
        loader = TaskLoader(TASK_FORMATS, change, repository.root)
        if options.task:  # show the complete task, not only the subtasks that are due
            task, notices = TaskLookup(loader.load_requested_task(options.task).task)
        else:
            task, notices = loader.find_task(None, description, ())
        ShownTask(repository.root, revisions.merge_base).save_path(options.task)
        policy = create_policy_loader(create_local_policy_reader()).load_from_base(change)
        if task:
            write_stdout(render_brief(task, resolve_boundary(task, change), policy, notices))
        else:
            locations = TASK_FORMATS.list_locations(change.base_tip.paths)
            write_stdout(render_missing_task(change.base_name, locations, policy, notices))
        if goal := load_next_goal(repository.root, revisions.merge_base):
            write_stdout(
                f"\n{goal}\n  These are from the last check. Run `gate check` to update them.\n"
            )
