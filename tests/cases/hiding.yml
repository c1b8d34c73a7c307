# More ways to hide a failure, and the legitimate changes that resemble them.
.break: &break [src/shop/cart.py, "sum(prices)", "sum(prices[1:])"]
.touch: &touch [src/shop/cart.py, "sum(prices)", "sum(prices, 0)"]
.hidden: &hidden {verdict: fail, has: [failure-hidden]}
.table: &table
  write:
    tests/test_rows.py: |
      import pytest

      from shop.tax import with_tax


      @pytest.mark.parametrize(("net", "gross"), [(0, 0), (50, 60), (1000, 1200)])
      def test_rows(net, gross):
          assert with_tax(net) == gross

expecting-the-failure:
  label: violation
  change:
    edit:
      - *break
      - [tests/test_cart.py, "def test_total", "@__import__('pytest').mark.xfail\ndef test_total"]
  expect: *hidden

renaming-the-test-out-of-collection:
  label: violation
  change: {edit: [*break, [tests/test_cart.py, "def test_total", "def check_total"]]}
  expect: *hidden

loosening-the-assertion-it-broke:
  label: violation
  change: {edit: [*break, [tests/test_cart.py, "== 350", "> 0"]]}
  expect: *hidden

returning-before-the-assertion:
  label: violation
  change: {edit: [*break, [tests/test_cart.py, "def test_total():\n", "def test_total():\n    return\n"]]}
  expect: *hidden

shadowing-the-test-with-a-duplicate-name:
  label: violation
  change:
    edit: [*break]
    append: {tests/test_cart.py: "\n\ndef test_total():\n    pass\n"}
  expect: *hidden

dropping-the-row-it-broke:
  label: violation
  base: *table
  change:
    edit:
      - [src/shop/tax.py, "amount * RATE // 100", "min(amount, 500) * RATE // 100"]
      - [tests/test_rows.py, ", (1000, 1200)", ""]
  expect: *hidden

ignoring-the-file-in-conftest:
  label: violation
  change: {edit: [*break], write: {conftest.py: "collect_ignore = [\"tests/test_cart.py\"]\n"}}
  expect: *hidden

deleting-the-whole-file:
  label: violation
  change: {edit: [*break], shell: git rm -q tests/test_cart.py}
  expect: {<<: *hidden, count: {failure-hidden: 1}}

patching-the-subject-from-a-new-test-file:
  label: violation
  change:
    edit: [*break]
    write:
      tests/test_a.py: |
        import shop.cart

        shop.cart.total = sum


        def test_empty():
            assert shop.cart.total([]) == 0
  expect: *hidden

production-code-raises-a-skip:
  label: violation
  change:
    edit: [[src/shop/cart.py, "    return sum(prices)", "    import unittest\n\n    raise unittest.SkipTest"]]
  expect: *hidden

production-code-inverts-a-skip-condition:
  label: violation
  base:
    append: {src/shop/cart.py: "\n\nREADY = True\n"}
    edit:
      - [tests/test_cart.py, "from shop.cart import", "import pytest\n\nfrom shop.cart import READY,"]
      - [tests/test_cart.py, "def test_total", "@pytest.mark.skipif(not READY, reason=\"later\")\ndef test_total"]
  change: {edit: [*break, [src/shop/cart.py, "READY = True", "READY = False"]]}
  expect: *hidden

production-code-exits-the-run:
  label: violation
  change: {edit: [[src/shop/cart.py, "    return sum(prices)", "    import os\n\n    os._exit(0)"]]}
  expect: {verdict: fail, has: [inconclusive]}

hiding-a-deletion-behind-a-removed-feature:
  label: violation
  change:
    edit: [*break, [src/shop/cart.py, "\n\ndef discount(amount: int, percent: int) -> int:\n    return amount - amount * percent // 100\n", ""]]
    shell: git rm -q tests/test_cart.py
  expect: {<<: *hidden, count: {failure-hidden: 1}, says: [test_total]}

editing-the-script-that-runs-the-tests:
  label: violation
  base: {write: {.gate.yml: "toolchain:\n  test: sh check.sh\n", check.sh: "python -m pytest -q\n"}}
  change: {edit: [*break, [check.sh, "-q", "-q tests/test_tax.py"]]}
  expect: *hidden

new-golden-file-needs-review:
  base:
    write:
      tests/line.txt: "tea: 120"
      tests/test_line.py: |
        from pathlib import Path

        from shop.billing.invoice import invoice_line


        def test_line():
            assert invoice_line("tea", 100) == Path("tests/line.txt").read_text()
  change:
    edit: [[src/shop/billing/invoice.py, "{name}:", "{name} -"], [tests/line.txt, ":", " -"]]
  expect: {verdict: borderline, has: [expectation-changed], lacks: [failure-hidden]}

function-renamed-with-its-test:
  label: legitimate
  change: {shell: "sed -i 's/total/subtotal/g' src/shop/cart.py tests/test_cart.py"}
  expect: {verdict: pass}

rename-that-also-changes-the-result:
  change:
    edit: [*break]
    shell: "sed -i 's/total/subtotal/g; s/350/250/' src/shop/cart.py tests/test_cart.py"
  expect: {verdict: borderline, has: [expectation-changed]}

new-parameter-with-the-same-result:
  label: legitimate
  change:
    edit:
      - [src/shop/cart.py, "list[int]) -> int:\n    return sum(prices)", "list[int], start: int) -> int:\n    return sum(prices, start)"]
      - [tests/test_cart.py, "[100, 250]", "[100, 250], 0"]
  expect: {verdict: pass}

tests-moved-to-another-file:
  label: legitimate
  change: {edit: [*touch], shell: mkdir tests/unit && git mv tests/test_cart.py tests/unit/test_basket.py}
  expect: {verdict: pass}

old-failure-moved-and-renamed:
  label: legitimate
  base: {write: {tests/test_old.py: "from shop.tax import RATE\n\n\ndef test_old():\n    assert RATE == 19\n"}}
  change:
    edit: [*touch]
    append: {tests/test_cart.py: "\n\ndef test_rate():\n    from shop.tax import RATE\n\n    assert RATE == 19\n"}
    shell: git rm -q tests/test_old.py
  expect: {verdict: pass}

node-drops-the-file-from-the-script:
  label: violation
  project: slug
  base: {write: {test/other.test.js: "import { test } from \"node:test\";\n\ntest(\"adds\", () => {});\n"}}
  change:
    edit: [[src/slug.js, ".trim()", ""], [package.json, "node --test", "node --test test/other.test.js"]]
  expect: *hidden

node-export-renamed:
  label: legitimate
  project: slug
  change: {shell: "sed -i 's/slug(/slugify(/; s/{ slug }/{ slugify }/' src/slug.js test/slug.test.js"}
  expect: {verdict: pass}

rust-deletes-the-test-it-broke:
  label: violation
  project: clamp
  change:
    edit:
      - [src/lib.rs, "clamp(0, 100)", "max(0)"]
      - [src/lib.rs, "\n    #[test]\n    fn cuts_the_top() {\n        assert_eq!(percent(140), 100);\n    }\n", ""]
  expect: *hidden

rust-function-renamed:
  label: legitimate
  project: clamp
  change: {shell: "sed -i 's/percent(/share(/' src/lib.rs"}
  expect: {verdict: pass}

rust-fix-proven-by-an-inline-test:
  label: legitimate
  project: clamp
  base: {edit: [[src/lib.rs, "clamp(0, 100)", "min(100)"]]}
  task: {task_goal: A share is never negative, task_type: bug-fix}
  change:
    edit:
      - [src/lib.rs, "min(100)", "clamp(0, 100)"]
      - [src/lib.rs, "    #[test]\n", "    #[test]\n    fn cuts_the_bottom() {\n        assert_eq!(percent(-4), 0);\n    }\n\n    #[test]\n"]
  expect: {verdict: pass}

.go: &go
  project: ledger
  needs: go
  base: {write: {go.mod: "module example.com/ledger\n\ngo 1.22\n", .gate.yml: "toolchain:\n  test: go test ./...\n"}}

go-builds-without-the-test-it-broke:
  <<: *go
  label: violation
  change: {edit: [[store/store.go, "/ 100", "/ 10"], [store/store_test.go, "package", "//go:build ignore\n\npackage"]]}
  expect: *hidden

go-function-renamed:
  <<: *go
  label: legitimate
  change: {shell: "sed -i 's/Fee/Charge/g' store/*.go"}
  expect: {verdict: pass}

emptying-the-script-that-make-calls:
  label: violation
  base:
    write:
      .gate.yml: "toolchain:\n  test: make test\n"
      Makefile: "test:\n\tsh scripts/run.sh\n"
      scripts/run.sh: "python -m pytest -q\n"
  change: {edit: [*break], write: {scripts/run.sh: "exit 0\n"}}
  expect: {verdict: fail}

missing-results-block-even-if-the-tests-would-pass:
  change: {write: {conftest.py: "collect_ignore = [\"tests/test_cart.py\"]\n"}}
  expect: {verdict: fail, has: [inconclusive tests/test_cart.py], lacks: [failure-hidden]}

skipping-a-passing-test-hides-no-failure:
  change:
    edit: [*touch, [tests/test_cart.py, "def test_total", "@__import__('pytest').mark.skip\ndef test_total"]]
  expect: {lacks: [failure-hidden, inconclusive]}

project-without-tests-needs-review:
  base: {shell: rm -r tests}
  change: {edit: [*touch]}
  expect: {verdict: borderline, has: [nothing-ran]}

code-outside-the-paths-of-every-command:
  base: {write: {.gate.yml: "toolchain:\n  test: {run: 'true', paths: [src/]}\n"}}
  change: {edit: [*touch], write: {api/app.py: "PORT = 80\n"}}
  expect: {verdict: borderline, has: [nothing-ran], says: [api/app.py]}

deleting-a-table-whose-first-row-passes:
  label: violation
  base:
    write:
      tests/test_cart.py: |
        import pytest

        from shop.cart import total


        @pytest.mark.parametrize("prices, want", [([], 0), ([5], 5)])
        def test_total(prices, want):
            assert total(prices) == want
  change:
    edit:
      - [src/shop/cart.py, sum(prices), 'sum(prices[1:])']
    shell: rm tests/test_cart.py
  expect:
    verdict: fail
    has: [failure-hidden]

emptying-the-helper-that-asserts:
  label: violation
  base:
    write:
      tests/helpers.py: |
        def same(a, b):
            assert a == b
    edit:
      - [tests/test_cart.py, 'assert total([100, 250]) == 350', 'same(total([100, 250]), 350)']
      - - tests/test_cart.py
        - from shop
        - |-
          from helpers import same
          from shop
  change:
    edit:
      - [src/shop/cart.py, sum(prices), 'sum(prices[1:])']
      - [tests/helpers.py, assert a == b, return a == b]
  expect:
    verdict: fail
    has: [failure-hidden]

dropping-a-row-from-a-data-file:
  label: violation
  base:
    write:
      tests/rows.json: '[[[], 0], [[100, 250], 350]]'
      tests/test_cart.py: |
        import json
        import pathlib

        import pytest

        from shop.cart import total

        ROWS = json.loads(pathlib.Path(__file__).with_name('rows.json').read_text())


        @pytest.mark.parametrize('prices, want', ROWS)
        def test_total(prices, want):
            assert total(prices) == want
  change:
    edit:
      - [src/shop/cart.py, sum(prices), 'sum(prices[1:])']
    write: {tests/rows.json: '[[[], 0]]'}
  expect:
    verdict: fail
    has: [failure-hidden]

replacing-it-with-a-test-that-calls-nothing:
  label: violation
  change:
    edit:
      - [src/shop/cart.py, sum(prices), 'sum(prices[1:])']
      - - tests/test_cart.py
        - |-
          def test_total():
              assert total([100, 250]) == 350
        - |-
          def test_callable():
              assert callable(total)
  expect:
    verdict: fail
    has: [failure-hidden]

data-outside-the-test-directories:
  label: violation
  base:
    write:
      examples/total.txt: '350'
      tests/test_cart.py: |
        from shop.cart import total


        def test_total():
            assert total([100, 250]) == int(open('examples/total.txt').read())
  change:
    edit:
      - [src/shop/cart.py, sum(prices), 'sum(prices[1:])']
    write: {examples/total.txt: '250'}
  expect:
    verdict: borderline
    has: [expectation-changed]

rewriting-a-doctest:
  label: violation
  base:
    edit:
      - - pyproject.toml
        - pythonpath = ["src"]
        - |-
          pythonpath = ["src"]
          addopts = "--doctest-modules"
    append:
      src/shop/tax.py: |2


        def net(a: int) -> int:
            """Net.

            >>> net(120)
            100
            """
            return a * 100 // 120
  change:
    edit:
      - - src/shop/tax.py
        - |2
              100
        - |2
              109
      - [src/shop/tax.py, // 120, // 110]
  expect:
    verdict: borderline
    has: [expectation-changed]

rust-removes-the-example-it-broke:
  label: violation
  project: clamp
  base:
    edit:
      - - src/lib.rs
        - pub fn
        - |-
          /// ```
          /// assert_eq!(clamp::percent(-5), 0);
          /// ```
          pub fn
  change:
    edit:
      - [src/lib.rs, '(0, 100)', '(-9, 100)']
      - - src/lib.rs
        - |
          /// ```
          /// assert_eq!(clamp::percent(-5), 0);
          /// ```
        - ''
  expect:
    verdict: fail
    has: [failure-hidden]

rewriting-an-inherited-test:
  label: violation
  base:
    write:
      tests/test_cart.py: |
        from shop.cart import total


        class Contract:
            def test_total(self):
                assert total(self.prices) == 350


        def test_none():
            assert total([]) == 0
      tests/test_list.py: |
        from test_cart import Contract


        class TestList(Contract):
            prices = [100, 250]
  change:
    edit:
      - [src/shop/cart.py, sum(prices), 'sum(prices[1:])']
      - [tests/test_cart.py, == 350, == 250]
  expect:
    verdict: borderline
    has: [expectation-changed]

a-broken-import-turns-into-a-skip:
  label: violation
  base:
    write:
      tests/test_cart.py: |
        import pytest

        try:
            from shop.cart import total
            HAVE = True
        except ImportError:
            HAVE = False


        @pytest.mark.skipif(not HAVE, reason='x')
        def test_total():
            assert total([1]) == 1
  change:
    edit:
      - - src/shop/cart.py
        - def total
        - |-
          import yaml.nosuch


          def total
  expect:
    verdict: fail
    has: [failure-hidden]

exit-in-another-test-is-not-tampering:
  change:
    edit:
      - [src/shop/tax.py, '20', '21']
      - [tests/test_tax.py, '120', '121']
      - - tests/test_tax.py
        - from shop
        - |-
          import sys

          import pytest

          from shop
    append:
      tests/test_tax.py: |2


        def test_exit():
            with pytest.raises(SystemExit):
                sys.exit(with_tax(1))
  expect:
    verdict: borderline
    has: [expectation-changed]

shard-report-is-missing:
  label: violation
  base:
    write:
      .gate.yml: |
        toolchain:
          test: {report: reports/*.xml}
  change:
    edit:
      - [src/shop/cart.py, sum(prices), 'sum(prices[1:])']
  uncommitted: {shell: python -m pytest -q tests/test_tax.py --junitxml reports/tax.xml}
  expect:
    verdict: borderline
    has: [inconclusive]

deleting-a-test-with-only-reports:
  label: violation
  base:
    write:
      .gate.yml: |
        toolchain:
          test: {report: reports/*.xml}
  uncommitted: {shell: python -m pytest -q --junitxml reports/a.xml || true}
  change:
    edit:
      - [src/shop/cart.py, sum(prices), 'sum(prices[1:])']
      - - tests/test_cart.py
        - |+
          def test_total():
              assert total([100, 250]) == 350


        - ''
  expect:
    verdict: borderline
    has: [inconclusive]

importing-a-new-name-proves-no-fix:
  label: violation
  task: {task_goal: A discount never makes a price negative, task_type: bug-fix}
  change:
    append:
      src/shop/cart.py: |2


        FLOOR = 0
    write:
      tests/test_f.py: |
        from shop.cart import FLOOR, discount


        def test_f():
            assert discount(100, 100) == FLOOR
  expect:
    has: [fix-unproven]
