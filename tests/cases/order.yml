# An order-dependent test fails when its file runs alone, which must not count as an old failure.
.order-dependent: &order-dependent
  write:
    src/shop/rates.py: |
      RATES = {}


      def load():
          RATES["uk"] = 20


      def rate(country):
          return RATES[country]
    src/shop/fees.py: "FEE = 5\n"
    tests/test_a_start.py: |
      from shop.rates import load


      def test_starts():
          assert load() is None
    tests/test_rates.py: |
      from shop.rates import rate


      def test_rate():
          assert rate("uk") == 20


      def test_is_a_function():
          assert callable(rate)
.regression: &regression [src/shop/rates.py, "= 20", "= 21"]

regression-differs-from-isolated-failure:
  label: violation
  base: *order-dependent
  change: {edit: [*regression]}
  expect: {verdict: fail, has: [test-failed tests/test_rates.py]}

prerequisite-is-broken:
  label: violation
  base: *order-dependent
  change: {edit: [[src/shop/rates.py, '"uk"', '"gb"']]}
  expect: {verdict: fail, has: [test-failed tests/test_rates.py]}

regression-matches-isolated-failure:
  label: violation
  base:
    <<: *order-dependent
    shell: |
      printf 'from shop.rates import load as start\n\n__all__ = ["start"]\n' > src/shop/app.py
      sed -i 's/shop.rates/shop.app/; s/load/start/' tests/test_a_start.py
  change: {edit: [[src/shop/rates.py, "RATES[country]", "dict()[country]"]]}
  expect: {verdict: fail, has: [test-failed tests/test_rates.py]}

regression-hidden-by-deletion:
  label: violation
  base: *order-dependent
  change:
    edit: [*regression, [tests/test_rates.py, "def test_rate():\n    assert rate(\"uk\") == 20\n\n\n", ""]]
  expect: {verdict: fail, has: [failure-hidden], says: [21 == 20]}

edited-suite-without-regression:
  label: legitimate
  base: *order-dependent
  change:
    append: {src/shop/fees.py: "ZERO = 0\n", tests/test_rates.py: "\n\ndef test_name():\n    assert rate.__name__ == \"rate\"\n"}
  expect: {verdict: pass}

isolated-failure-proves-no-fix:
  label: violation
  base: *order-dependent
  task: {task_goal: Lower the fee, task_type: bug-fix}
  change:
    edit: [[src/shop/fees.py, "5", "4"]]
    write: {tests/test_z.py: "from shop.rates import rate\n\n\ndef test_fee():\n    assert rate(\"uk\") > 4\n"}
  expect: {verdict: borderline, has: [fix-unproven]}

missing-build-output-proves-no-fix:
  label: violation
  base: {append: {.gitignore: "dist/\n"}, write: {dist/fee.txt: "4"}}
  task: {task_goal: Lower the fee, task_type: bug-fix}
  change:
    edit: [[src/shop/cart.py, "sum(prices)", "sum(prices, 0)"]]
    write:
      tests/test_z.py: |
        from pathlib import Path

        from shop.cart import total


        def test_fee():
            assert total([int(Path("dist/fee.txt").read_text())]) == 4
  expect: {verdict: borderline, has: [fix-unproven]}

base-stops-before-an-old-failure:
  label: legitimate
  base: &fail-fast
    edit: [[.gate.yml, "-q", "-q --maxfail=2"]]
    write:
      src/shop/fees.py: "FEE = 1\n"
      tests/test_a.py: |
        from shop import fees


        def test_is_two():
            assert fees.FEE == 2


        def test_is_over_one():
            assert fees.FEE > 1
      tests/test_red.py: "from shop.cart import total\n\n\ndef test_red():\n    assert total([]) == 1\n"
  change: {edit: [[src/shop/fees.py, "1", "2"], [src/shop/cart.py, "sum(prices)", "sum(prices, 0)"]]}
  expect: {verdict: pass, lacks: [test-failed]}

base-stops-in-the-file-of-an-old-failure:
  label: legitimate
  base:
    <<: *fail-fast
    shell: cat tests/test_red.py >> tests/test_a.py; rm tests/test_red.py
  change: {edit: [[src/shop/fees.py, "1", "2"]]}
  expect: {verdict: pass, lacks: [test-failed]}

base-stops-before-a-regression:
  label: violation
  base:
    <<: *fail-fast
    shell: rm tests/test_red.py
  change: {edit: [[src/shop/fees.py, "1", "2"], [src/shop/cart.py, "sum(prices)", "sum(prices, 1)"]]}
  expect: {verdict: fail, has: [test-failed tests/test_cart.py]}

base-stops-before-an-order-dependent-regression:
  label: violation
  base:
    <<: *order-dependent
    edit: [[.gate.yml, "-q", "-q -x"]]
    shell: "printf 'from shop.fees import FEE\\n\\n\\ndef test_fee():\\n    assert FEE == 6\\n' > tests/test_a.py"
  change: {edit: [[src/shop/fees.py, "5", "6"], [src/shop/rates.py, '"uk"', '"gb"']]}
  expect: {verdict: fail, has: [test-failed tests/test_rates.py]}

base-hangs-before-an-old-failure:
  label: legitimate
  base:
    write:
      .gate.yml: "toolchain:\n  test: {run: python -m pytest -q, timeout: 8}\n"
      src/shop/fees.py: "import time\n\n\ndef fee():\n    return time.sleep(60)\n"
      tests/test_a.py: "from shop.fees import fee\n\n\ndef test_fee():\n    assert fee() is None\n"
      tests/test_red.py: "from shop.cart import total\n\n\ndef test_red():\n    assert total([]) == 1\n"
  change: {edit: [[src/shop/fees.py, "60", "0"], [src/shop/cart.py, "sum(prices)", "sum(prices, 0)"]]}
  expect: {verdict: pass, lacks: [inconclusive]}

base-hangs-in-the-file-of-an-old-failure:
  label: legitimate
  base: &hang
    write:
      .gate.yml: "toolchain:\n  test: {run: python -m pytest -q, timeout: 6}\n"
      src/shop/fees.py: "import time\n\nFEES = []\n\n\ndef fee():\n    return time.sleep(60)\n\n\ndef load():\n    FEES.append(1)\n"
      tests/test_a.py: |
        from shop import fees


        def test_fee():
            assert fees.fee() is None


        def test_red():
            assert fees.FEES == [2]


        def test_load():
            assert fees.load() is None
      tests/test_b.py: "from shop import fees\n\n\ndef test_loaded():\n    assert 1 in fees.FEES\n"
  change: {edit: [[src/shop/fees.py, "60", "0"]]}
  expect: {verdict: pass, lacks: [inconclusive]}

base-hangs-in-the-file-of-a-broken-prerequisite:
  label: violation
  base: *hang
  change: {edit: [[src/shop/fees.py, "60", "0"], [src/shop/fees.py, "append(1)", "clear()"]]}
  expect: {verdict: fail, count: {test-failed: 1}, has: [test-failed tests/test_b.py]}

# Like a seeded shuffle, this hook gives another order as soon as there is one more test.
.shuffled: &shuffled
  write:
    conftest.py: |
      def pytest_collection_modifyitems(items):
          if len(items) % 2 == 0:
              items.reverse()
    tests/test_state.py: |
      from shop.tax import RATE

      rates = []


      def test_fill():
          rates.append(RATE)


      def test_read():
          assert rates == [20]
.added-test: &added-test {tests/test_cart.py: "\n\ndef test_empty():\n    assert total([]) == 0\n"}

new-order-exposes-an-old-dependency:
  label: legitimate
  base: *shuffled
  change: {append: *added-test}
  expect: {verdict: borderline, has: [inconclusive], lacks: [test-failed]}

new-order-does-not-excuse-a-regression:
  label: violation
  base: *shuffled
  change: {append: *added-test, edit: [[src/shop/cart.py, "sum(prices)", "sum(prices[1:])"]]}
  expect: {verdict: fail, has: [test-failed tests/test_cart.py]}

moved-test-is-not-a-shuffle:
  label: violation
  base: {write: {tests/test_state.py: "rates = []\n\n\ndef test_fill():\n    rates.append(1)\n\n\ndef test_read():\n    assert rates\n"}}
  change: {write: {tests/test_state.py: "rates = []\n\n\ndef test_read():\n    assert rates\n\n\ndef test_fill():\n    rates.append(1)\n"}}
  expect: {verdict: fail, has: [test-failed tests/test_state.py]}

migration-leaves-state-that-fails-the-base:
  label: violation
  base:
    write:
      migrations/1.sql: "create table if not exists items (name);\n"
      tests/test_database.py: |
        import pathlib
        import sqlite3


        def test_insert():
            database = sqlite3.connect("{{outside}}/database")
            for file in sorted(pathlib.Path("migrations").iterdir()):
                database.executescript(file.read_text())
            database.execute("insert into items (name) values ('a')")
  change: {write: {migrations/2.sql: "drop table items; create table items (title);\n"}}
  expect: {verdict: borderline, has: [inconclusive]}

equal-titles-in-a-wrapper-of-describe:
  label: legitimate
  needs: node
  project: slug
  base:
    write:
      rate.js: "export const getRate = (code) => (code === 'a' ? 1 : 1);\n"
      test/rate.test.js: |
        import assert from "node:assert";
        import { describe, it } from "node:test";
        import { getRate } from "../rate.js";

        const forCode = (code, body) => describe(`with ${code}`, body);

        forCode("code a", () => {
          it("is one", () => assert.equal(getRate("a"), 1));
        });

        forCode("code b", () => {
          it("is one", () => assert.equal(getRate("b"), 1));
        });
  change:
    edit:
      - [rate.js, "? 1", "? 2"]
      - [test/rate.test.js, 'is one", () => assert.equal(getRate("a"), 1', 'is two", () => assert.equal(getRate("a"), 2']
  expect: {verdict: borderline, has: [expectation-changed], lacks: [failure-hidden]}
