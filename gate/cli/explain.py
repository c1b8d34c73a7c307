"""`gate explain`: print the rule reference."""

from argparse import ArgumentParser, Namespace

from gate.cli import write_stdout
from gate.reporters.reference import render_index, render_manual, render_rule
from gate.rules import RULES_BY_ID
from gate.support.errors import GateError, suggest_alternative


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="default: list all rules")
    parser.add_argument("--format", choices=("text", "markdown"), default="text")


def run_subcommand(options: Namespace) -> int:
    if options.rule is None:
        render = render_manual if options.format == "markdown" else render_index
        write_stdout(render(RULES_BY_ID.values()))
    elif options.rule in RULES_BY_ID:
        write_stdout(render_rule(RULES_BY_ID[options.rule]))
    else:
        suggestion = suggest_alternative(options.rule, RULES_BY_ID)
        raise GateError(f"There is no rule `{options.rule}`. {suggestion}")
    return 0
