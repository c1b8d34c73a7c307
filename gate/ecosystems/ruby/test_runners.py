"""RSpec and Minitest, through a listener and a plugin that write event logs."""

import shlex

from gate.execution.event_log import parse_event_logs
from gate.model.runs import RunRequest
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.run_context import HOOKS_DIRECTORY, RunContext
from gate.plugins.tools import SupportEntry, TestRunner
from gate.support.process import ProcessResult


class RSpecRunner(TestRunner):
    names = ("rspec",)
    support = (
        SupportEntry(
            "RSpec",
            "spec/cart_spec.rb::Cart::adds",
            "a listener, through `SPEC_OPTS`",
            "3.12",
            selectable_units="files",
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        hook = shlex.quote(str(HOOKS_DIRECTORY / "ruby/scoregate_rspec.rb"))
        context.prepend_to_variable("SPEC_OPTS", f"--require {hook}")

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        return parse_event_logs(context, "rspec")


class MinitestRunner(TestRunner):
    names = ("minitest", "rake test", "rails test")
    support = (
        SupportEntry(
            "Minitest",
            "test/cart_test.rb::CartTest::test_adds",
            "a plugin, through `RUBYOPT`",
            "5.17, 6.0",
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        # `RUBYOPT` has no quoting, and the temporary directory is less likely to contain a space.
        hook = context.hook_import_directory / "_scoregate/ruby/scoregate_preload.rb"
        context.prepend_to_variable("RUBYOPT", f"-r{hook}")

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        return parse_event_logs(context, "minitest")
