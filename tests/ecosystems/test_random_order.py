"""A runner with a random order uses the same order in every run."""

import pytest

from gate.execution.script_steps import list_child_scripts
from gate.model.policy import Command
from gate.model.runs import RunPurpose, RunRequest
from gate.pipeline import REGISTRY
from tests.support.memory import MemoryTree
from tests.support.running import needs, run_command

BIN = "node_modules/.bin"
VITEST = f"{BIN}/vitest --globals --sequence.shuffle.tests"
NAMES = "abcdefghijkl"
JAVASCRIPT = "".join(f'test("{name}", () => append("order", "{name}"));\n' for name in NAMES)
GLOBALS = {"a.test.js": f'const append = require("fs").appendFileSync;\n{JAVASCRIPT}'}
NODE = {"a.test.js": f'const test = require("node:test");\n{GLOBALS["a.test.js"]}'}
RUBY = "".join(f'it("{name}") {{ File.write("order", "{name}", mode: "a") }}\n' for name in NAMES)
RSPEC = {"spec/a_spec.rb": f'describe("a") do\n{RUBY}end\n'}
MINITEST = {"a_test.rb": f'require "minitest/autorun"\n{RSPEC["spec/a_spec.rb"]}'}
PHP = "".join(f'function test_{n}() {{ file_put_contents("order", "{n}", 8); }}\n' for n in NAMES)
PHPUNIT = {"ATest.php": f"<?php class ATest extends PHPUnit\\Framework\\TestCase {{\n{PHP}}}\n"}
BUN_SETTINGS = {"bunfig.toml": "[test]\nrandomize = true\n"}
PARALLEL_BUN = GLOBALS | {
    "b.test.js": "",
    "package.json": '{"scripts": {"test": "bun test --parallel=2 --randomize"}}',
    "Makefile": f"test:\n\t@PATH={BIN}:$$PATH bun run test\n",
}


@pytest.mark.parametrize(
    ("script", "files", "fixture"),
    [
        pytest.param("node --test --test-randomize", NODE, None, marks=needs("node")),
        pytest.param(f"{BIN}/jest --randomize", GLOBALS, "node_modules", marks=needs("npm")),
        pytest.param(VITEST, GLOBALS, "node_modules", marks=needs("npm")),
        pytest.param(f"{BIN}/bun test --randomize", GLOBALS, "node_modules", marks=needs("npm")),
        pytest.param(f"{BIN}/bun test", GLOBALS | BUN_SETTINGS, "node_modules", marks=needs("npm")),
        pytest.param("make test", PARALLEL_BUN, "node_modules", marks=needs("npm")),
        pytest.param("rspec --order random", RSPEC, "rspec", marks=needs("ruby")),
        pytest.param("ruby a_test.rb", MINITEST, None, marks=needs("ruby")),
        pytest.param(
            "vendor/bin/phpunit --order-by=random ATest.php", PHPUNIT, "phpunit", marks=needs("php")
        ),
    ],
    ids=["node", "jest", "vitest", "bun", "bunfig", "parallel bun", "rspec", "minitest", "phpunit"],
)
def test_random_order_is_repeated(project, request, script, files, fixture):
    if fixture:
        request.getfixturevalue(fixture)
    project.start({"package.json": "{}", ".gitignore": "node_modules\nvendor", **files})
    runs = [run_command(project, script) for _ in range(2)]
    order = (project.root / "order").read_text()
    assert order[: len(NAMES)] == order[len(NAMES) :] != NAMES, runs[0].output
    assert len(runs[0].tests) == len(NAMES)


@pytest.mark.parametrize(
    "recipe",
    [
        "if [ -d e2e ]; then bun test e2e; fi",
        "if true; then bun run e2e; fi",
        "bun run e2e || true",
        "-bun test e2e",
        "@-bun run e2e # optional",
    ],
)
def test_seed_depends_on_conditional_invocations_too(recipe):
    files = {
        "Makefile": f"test:\n\tbun test --randomize\n\t{recipe}\n",
        "package.json": '{"scripts": {"e2e": "bun test e2e"}}',
    }
    command = Command(stage="test", run="make test")
    request = RunRequest(command, MemoryTree(files), RunPurpose.HEAD)

    assert "bun test e2e" in "\n".join(list_child_scripts(request, REGISTRY))


@pytest.mark.parametrize(
    ("options", "expected"),
    [("--shuffle -v 2", "--shuffle 1729 -v 2"), ("--shuffle 7", "--shuffle 7"), ("-v 2", "-v 2")],
)
def test_django_gets_a_shuffle_seed(project, options, expected):
    manage = "import sys, django.core.management\nprint(*sys.argv[2:])\n"
    project.start({"manage.py": manage, "django/__init__.py": "", "django/core/management.py": ""})
    assert run_command(project, f"python manage.py test {options}").output == expected
