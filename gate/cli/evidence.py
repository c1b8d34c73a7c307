"""`gate evidence`: verifies a promotion bundle, or exports trigger cases."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gate.cli import print_error, write_stdout
from gate.extensions.promotion import triggers
from gate.extensions.promotion.files import DirectoryStorage, UnreadableError
from gate.extensions.promotion.verify import Verification, verify_bundle
from gate.reporters import format_json
from gate.support.terminal import sanitize_text

_REPORT_VERSION = "spec-write-skill.promotion-evidence-validation/v1"


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True)
    verify = actions.add_parser("verify", help="report whether a bundle is valid and passes")
    verify.add_argument("bundle", type=Path, metavar="DIR", help="the directory of manifest.json")
    verify.add_argument("--json", action="store_true", help="print the result as JSON")
    verify.set_defaults(action=_run_verify)

    export = actions.add_parser("export", help="validate trigger cases and print them for a tool")
    export.add_argument("file", type=Path, metavar="FILE", help="a trigger-cases.json")
    export.add_argument(
        "--format", choices=triggers.EXPORTERS, default="native", help="default: native"
    )
    export.set_defaults(action=_run_export)


def run_subcommand(options: Namespace) -> int:
    return int(options.action(options))


def _run_verify(options: Namespace) -> int:
    try:
        verification = verify_bundle(DirectoryStorage(options.bundle))
    except UnreadableError as error:
        verification = Verification("invalid", errors=[f"{options.bundle}: {error}"])
    result = verification.result
    errors = sorted({sanitize_text(error, os.environ) for error in verification.errors})
    if options.json:
        report = {"schema_version": _REPORT_VERSION, "valid": not errors, "result": result}
        write_stdout(format_json({**report, "errors": errors}))
    else:
        error_list = "".join(f"- {error}\n" for error in errors)
        write_stdout(f"Promotion evidence: {result}\n{error_list}")
    for reason in verification.reasons:
        print_error(reason)
    for warning in verification.warnings:
        print_error(f"warning: {warning}")
    return 0 if result == "pass" else 1


def _run_export(options: Namespace) -> int:
    cases = triggers.load_cases(options.file)
    write_stdout(format_json(triggers.EXPORTERS[options.format](cases.raw)))
    for warning in (*triggers.check_conventions(cases), *triggers.check_stale_references(cases)):
        print_error(f"warning: {warning}")
    return 0
