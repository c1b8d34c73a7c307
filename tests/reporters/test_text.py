LONG_TEST = (
    "from shop.cart import total\n\n\ndef test_long():\n    cart = object()\n"
    + "    # a step\n" * 40
    + "    assert total([1]) == 2, cart\n"
)


def test_failure_report_is_complete_and_deterministic(shop):
    shop.commit({"tests/test_long.py": LONG_TEST, "odd\x1b[2J.py": "# TODO: finish\n"})
    first, second = (shop.run_gate("check", "--no-cache").stdout for _ in range(2))
    assert first == second
    for part in (
        "Blocked · ",
        "tests/test_long.py:4 [test-failed] `test_long` fails.",
        "| ...",
        "tests/test_long.py:46: AssertionError",
        "Fix: Fix the code",
        "1 new test failure (low)",
        "odd\\x1b[2J.py:1 [todo-added]",
        "Reproduce with: gate check --base main",
    ):
        assert part in first
