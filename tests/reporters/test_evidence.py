from gate.reporters.markdown import render_comment
from gate.reporters.text import render_text


def test_lists_the_riskiest_function_first_and_claims_no_unrelated_tests(shop):
    source = "def small():\n    return 1\ndef large(a):\n    b = a + 1\n    return b\n"
    result = shop.commit({"src/shop/new.py": source}).check()

    comment = render_comment(result)

    assert result["verdict"] == "pass"
    assert "| `src/shop/new.py:4` `large` | 0 of 2 | none tried |\n| `src/shop/new.py:2`" in comment
    assert "tests passed" not in comment
    assert "No fault was tried" not in comment
    assert "3 tests (they run none of 3 changed statements)" in comment


def test_function_that_ran_without_a_mutant_has_a_reason(shop):
    files = {
        "src/shop/new.py": "import logging\ndef skip(items):\n    logging.debug(items)\n",
        "tests/test_new.py": "from shop.new import skip\ndef test_skip():\n    skip([1])\n",
    }

    comment = render_comment(shop.commit(files).check())

    assert "| 1 of 1 | none tried |" in comment
    assert "No fault was tried in `skip`: the statements only log" in comment


def test_undetected_faults_that_are_not_listed_are_explained(shop):
    calls = "".join(f"    items.append({number})\n" for number in range(5))
    test = "from shop.new import fill\ndef test_fill():\n    assert fill([]) == 7\n"
    source = f"def fill(items):\n{calls}    return 7\n"
    result = shop.commit({"src/shop/new.py": source, "tests/test_new.py": test}).check()

    for report in (render_comment(result), render_text(result)):
        assert "1 of 6" in report
        assert "Not listed: 2 undetected faults." in report
