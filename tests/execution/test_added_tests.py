"""The base's version of a test file runs on the head's code, unless the file only gains tests."""

import pytest

from gate.execution.comparison.partition import ChangePartition
from gate.model.policy import Command
from tests.support.memory import create_context

PYTHON = """\
import unittest

from shop.cart import total


class TestCart(unittest.TestCase):
    def test_total(self):
        assert total([1]) == 1
"""
JAVASCRIPT = """\
import { expect, it } from "vitest";
import { total } from "../src/cart.js";

it("adds", () => {
  expect(total([1])).toBe(1);
});
"""
GO = """\
package cart

import (
	"testing"
)

func TestTotal(t *testing.T) {
	if Total(1) != 1 {
		t.Fail()
	}
}
"""
FILES = {"tests/test_cart.py": PYTHON, "test/cart.test.js": JAVASCRIPT, "cart_test.go": GO}
PYTHON_TEST = "\n\ndef test_count():\n    assert count([1]) == 1\n"
JAVASCRIPT_TEST = 'it("counts", () => {\n  expect(count([1])).toBe(1);\n});\n'


def needs_base_tests(before, after):
    path = next(path for path, text in FILES.items() if text == before)
    context = create_context({path: before}, {path: after})
    partition = ChangePartition(context.change, context.index, Command("test", "run"))
    return bool(partition.edited_test_files)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PYTHON, PYTHON.replace("import total", "import count, total") + PYTHON_TEST),
        (
            PYTHON,
            PYTHON.replace("import total", "import (\n    count,\n    total,\n)") + PYTHON_TEST,
        ),
        (PYTHON, f"{PYTHON}\n    def test_empty(self):\n        import os\n        assert os\n"),
        (PYTHON, f"{PYTHON}\n\ndef count(items):\n    return len(items)\n{PYTHON_TEST}"),
        (
            PYTHON,
            f"{PYTHON}\n\nclass TestNew:\n    def test_new(self):\n        assert total([])\n",
        ),
        (JAVASCRIPT, JAVASCRIPT.replace("{ total }", "{ count, total }") + JAVASCRIPT_TEST),
        (JAVASCRIPT, f'{JAVASCRIPT}\ndescribe("count", () => {{\n{JAVASCRIPT_TEST}}});\n'),
        (
            GO,
            GO.replace("(\n", '(\n\t"os"\n', 1)
            + "\nfunc TestNew(t *testing.T) {\n\tos.Getpid()\n}\n",
        ),
    ],
)
def test_added_tests_need_no_run(before, after):
    assert not needs_base_tests(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PYTHON, PYTHON.replace("== 1", "== 2")),
        (PYTHON, PYTHON.replace("        assert", "        return\n        assert")),
        (PYTHON, PYTHON.replace("    def test", "    @unittest.expectedFailure\n    def test")),
        (PYTHON, PYTHON.replace("class ", "@__import__('pytest').mark.xfail\nclass ")),
        (PYTHON, PYTHON.replace("shop.cart", "shop.old_cart")),
        (PYTHON, f"{PYTHON}\nfrom shop.old_cart import total\n"),
        (PYTHON, f"{PYTHON}\nfrom builtins import sum as total\n"),
        (PYTHON, f"{PYTHON}\nfrom shop.old_cart import *\n"),
        (PYTHON, f"{PYTHON}\n\ndef total(items):\n    return 1\n"),
        (PYTHON, f"{PYTHON}\n    def test_total(self):\n        pass\n"),
        (PYTHON, f"{PYTHON}\n    def run(self, result):\n        pass\n"),
        (PYTHON, f"{PYTHON}\n\ndef setup_module():\n    configure()\n"),
        (PYTHON, f"{PYTHON}\n\ndel TestCart\n"),
        (JAVASCRIPT, f"{JAVASCRIPT}beforeEach(() => {{\n  configure();\n}});\n"),
        (JAVASCRIPT, f'{JAVASCRIPT}it("x", () => {{\n  vi.mock("../src/cart.js");\n}});\n'),
        (JAVASCRIPT, JAVASCRIPT + JAVASCRIPT_TEST.replace("it(", "it.only(")),
        (JAVASCRIPT, JAVASCRIPT.replace("it(", 'it("x", () => {\n  configure();\n});\nit(')),
        (JAVASCRIPT, f"{JAVASCRIPT}const count = configure();\n{JAVASCRIPT_TEST}"),
        (GO, f"{GO}\nfunc TestMain(m *testing.M) {{\n}}\n"),
        (GO, f"{GO}\nfunc init() {{\n\tconfigure()\n}}\n"),
    ],
)
def test_other_edits_need_a_run(before, after):
    assert needs_base_tests(before, after)
