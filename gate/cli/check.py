"""`gate check`: check a change against its base."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gate.cli import write_stdout
from gate.cli.next_goal import save_next_goal
from gate.extensions.harness.history import read_baseline
from gate.github.shared_policy import create_local_policy_reader
from gate.model.request import CheckRequest
from gate.pipeline import run_check
from gate.reporters import FORMATS, render_files, render_result
from gate.support.documents import read_text


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "--base", metavar="REF", help="the branch to merge into (default: the default branch)"
    )
    add_argument("--head", metavar="REF", help="the commit to check (default: the working tree)")
    add_argument(
        "--task", type=Path, metavar="PATH", help="a task file or directory (default: detected)"
    )
    add_argument("--description", type=Path, metavar="FILE", help="the pull request's body")
    add_argument(
        "--policy", type=Path, metavar="FILE", help="use this policy instead of the base's"
    )
    add_argument("--no-run", action="store_true", help="run no commands")
    add_argument(
        "--no-cache", action="store_true", help="run the commands even if their results are cached"
    )
    fail_on_help = "the lowest level that gives exit code 1 (default: block)"
    add_argument("--fail-on", choices=("block", "review"), default="block", help=fail_on_help)
    add_argument("--format", choices=FORMATS, default="text", help="default: text")
    add_argument(
        "--out", type=Path, metavar="DIR", help="also write the result to DIR in every format"
    )
    add_argument(
        "--prompt", type=Path, metavar="FILE", help="the prompt, to group runs by its hash"
    )
    add_argument("--profile", metavar="NAME", help="the model or agent that wrote the change")
    add_argument(
        "--baseline", type=Path, metavar="RESULT", help="an earlier result to compare scores with"
    )
    add_argument(
        "--session-log", type=Path, metavar="FILE", help="the agent's log, to record its cost"
    )


def run_subcommand(options: Namespace) -> int:
    request = CheckRequest(
        directory=Path.cwd(),
        base=options.base,
        head=options.head,
        policy_file=options.policy,
        read_remote_policy=create_local_policy_reader(),
        task=options.task,
        description=read_text(options.description) if options.description else "",
        description_file=options.description,
        skip_reason="`--no-run` was given" if options.no_run else None,
        use_cache=not options.no_cache,
        excluded_paths=[path for path in (options.out, options.baseline) if path],
        baseline=read_baseline(options.baseline) if options.baseline else None,
        prompt=options.prompt,
        profile=options.profile,
        model_key=os.environ.get("GATE_MODEL_KEY"),
        session_log=options.session_log,
    )
    result = run_check(request)
    if not (options.head or options.no_run):
        save_next_goal(result)
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
        for name, content in render_files(result).items():
            (options.out / name).write_text(content, "utf-8")
    write_stdout(render_result(result, options.format))
    is_success = result["verdict"] == "pass" if options.fail_on == "review" else result["status"]
    return 0 if is_success else 1
