"""`duplicate-code`, with one function template for each language."""

import re
from string import Template

import pytest

from gate.pipeline import REGISTRY
from tests.support.memory import list_findings

BRACED_BODY = """
  DECLARE $total = read_prices("cart.json", 0);
  DECLARE fee = calculate_fee($total, $rate) * 100 / $constant;
  log_amount("fee in cents", fee, $rate, format_date(today()));
  return round_down($total + fee, $total - fee);
}
"""
INDENTED_BODY = BRACED_BODY.replace("DECLARE ", "").replace(";", "").removesuffix("}\n")
PHP_BODY = re.sub(r"\$total|\$rate|\bfee\b", r"$$\g<0>", BRACED_BODY.replace("DECLARE ", ""))
TEMPLATES = {
    ".py": "def $name($rate):" + INDENTED_BODY,
    ".rb": "def $name($rate)" + INDENTED_BODY + "end\n",
    ".js": "function $name($rate) {" + BRACED_BODY.replace("DECLARE", "const"),
    ".ts": "const $name = ($rate: number) => {" + BRACED_BODY.replace("DECLARE", "let"),
    ".go": "package shop\nfunc $name($rate int) int {" + BRACED_BODY.replace("DECLARE", "var"),
    ".rs": "fn $name($rate: i32) -> i32 {" + BRACED_BODY.replace("DECLARE", "let"),
    ".java": "class A {\nint $name(int $rate) {" + BRACED_BODY.replace("DECLARE", "int") + "}\n",
    ".cs": "class A {\nint $name(int $rate)\n{" + BRACED_BODY.replace("DECLARE", "var") + "}\n",
    ".kt": "fun $name($rate: Int): Int {" + BRACED_BODY.replace("DECLARE", "val"),
    ".php": "<?php\nfunction $name($$$rate) {" + PHP_BODY,
}
TEMPLATES |= dict.fromkeys((".vue", ".svelte"), f"<script>\n{TEMPLATES['.js']}</script>\n")


def create_function(extension, name="charge", rate="rate", total="total", constant="VAT"):
    template = Template(TEMPLATES[extension])
    return template.substitute(name=name, rate=rate, total=total, constant=constant)


def list_messages(before, added):
    return [finding.message for finding in list_findings("duplicate-code", before, before | added)]


def test_every_language_has_a_template():
    languages = {REGISTRY.get_language(extension) for extension in TEMPLATES}
    assert languages == {language for language in REGISTRY.languages.values() if language.api}


@pytest.mark.parametrize("extension", TEMPLATES)
def test_reports_a_copy_with_other_local_names(extension):
    copy = create_function(extension, "bill", rate="percent", total="amount")

    [message] = list_messages(
        {f"a{extension}": create_function(extension)}, {f"b{extension}": copy}
    )

    assert message.startswith(f"`bill` repeats `charge` at `a{extension}:")


@pytest.mark.parametrize("extension", TEMPLATES)
def test_ignores_a_function_that_uses_another_constant(extension):
    variant = create_function(extension, "bill", constant="DUTY")

    assert not list_messages(
        {f"a{extension}": create_function(extension)}, {f"b{extension}": variant}
    )


def test_reports_only_the_second_of_two_new_functions():
    added = {"a.py": create_function(".py"), "b.py": create_function(".py", "bill")}

    assert list_messages({}, added) == ["`bill` repeats `charge` at `a.py:1`."]


@pytest.mark.parametrize("path", ["tests/a.py", "examples/a.py", "scripts/a.py", "other/a.py"])
def test_ignores_an_original_that_cannot_be_imported(path):
    before = {path: create_function(".py"), "other/pyproject.toml": ""}

    assert not list_messages(before, {"b.py": create_function(".py")})


def test_ignores_a_moved_function():
    moved = create_function(".py", "bill")

    assert not list_findings("duplicate-code", {"a.py": create_function(".py")}, {"b.py": moved})


def test_ignores_an_overload():
    method = create_function(".java").removeprefix("class A {").removesuffix("}\n")
    overload = method.replace("(int rate)", "(long rate)")

    assert not list_messages({}, {"A.java": f"class A {{{method}{overload}}}\n"})
