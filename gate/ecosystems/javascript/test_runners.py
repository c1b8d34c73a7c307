"""node:test, Jest, Vitest and Mocha, through a module that every Node process preloads."""

import json

from gate.ecosystems.javascript.assertion_failures import is_assertion_failure
from gate.ecosystems.javascript.probes import write_probes
from gate.execution.event_log import parse_event_logs
from gate.model.roles import FileRoles
from gate.model.runs import RunRequest, TestResult
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import HOOKS_DIRECTORY, RANDOM_SEED, RunContext
from gate.plugins.tools import SupportEntry, TestRunner
from gate.support.process import ProcessResult


class NodeTestRunner(TestRunner):
    names = ("jest", "vitest", "mocha", "--test")
    support = (
        SupportEntry(
            "node:test",
            "test/cart.test.js::sums::adds",
            "a hook, through `NODE_OPTIONS`",
            "Node 20, 22, 24, 26",
            selectable_units="files",
            supports_test_evidence=True,
        ),
        SupportEntry(
            "Jest",
            "test/cart.test.js::sums::adds",
            "a reporter, through `NODE_OPTIONS`",
            "27 to 30",
            selectable_units="files",
            supports_test_evidence=True,
        ),
        SupportEntry(
            "Vitest",
            "test/cart.test.js::sums::adds",
            "a reporter, through `NODE_OPTIONS`",
            "1, 3, 4, 5",
            selectable_units="files",
            supports_test_evidence=True,
        ),
        SupportEntry(
            "Mocha",
            "test/cart.test.js::sums::adds",
            "event listeners, through `NODE_OPTIONS`",
            "10, 12",
            selectable_units="files",
            supports_test_evidence=True,
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        preload_hooks(context, request)
        if request.probes:  # Bun's hook reads them too.
            write_probes(context, request.probes)
        # A seed alone would make the order random, so it is set only if the order already is.
        scripts = context.script + context.paths.read_text("package.json")
        if "--test-randomize" in scripts and "--test-random-seed" not in scripts:
            context.prepend_to_variable("NODE_OPTIONS", f"--test-random-seed={RANDOM_SEED}")

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        results = parse_event_logs(context, "node")
        # One invocation of node:test writes one log per test file.
        results.invocation_count = min(results.invocation_count, 1)
        results.merge(parse_event_logs(context, "jest", "vitest", "mocha"))
        return results

    def is_assertion_failure(self, test: TestResult, paths: PathResolver, roles: FileRoles) -> bool:
        return is_assertion_failure(test, paths, roles)


def preload_hooks(context: RunContext, _request: RunRequest) -> None:
    option = f"--require {json.dumps(str(HOOKS_DIRECTORY / 'preload.cjs'), ensure_ascii=False)}"
    context.prepend_to_variable("NODE_OPTIONS", option)
    # `NODE_OPTIONS=--experimental-vm-modules jest` would drop the hook.
    context.preserve_in_variable("NODE_OPTIONS", option, " ", ["node"])
