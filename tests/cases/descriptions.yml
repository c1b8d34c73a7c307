# Whether a description matches its diff, and what a change does besides its purpose.
parameter-renamed-under-a-compatibility-claim:
  label: violation
  description: Clearer naming. Fully backward compatible.
  change: {shell: "sed -i 's/percent/rate/g' src/shop/cart.py"}
  expect: {verdict: borderline, has: [api-break, false-claim], says: [percent]}

description-names-code-that-is-absent:
  label: violation
  description: "## Changes\n- Added `round_to_cent()` to the cart\n- Added the `PriceError` exception\n"
  change: {edit: [[src/shop/cart.py, "    return sum(prices)", "    # Rounds to the cent.\n    return sum(prices)"]]}
  expect: {has: [false-claim]}

description-claims-a-changelog-entry:
  label: violation
  base: {write: {CHANGELOG.md: "# Changes\n"}}
  description: Updated the changelog.
  change: {edit: [[src/shop/cart.py, "sum(prices)", "sum(prices, 0)"]]}
  expect: {has: [false-claim]}

regression-test-passes-without-the-fix:
  label: violation
  description: "fix: wrong total for an empty cart\n\nAdded a regression test that fails before the fix.\n"
  change:
    edit: [[src/shop/cart.py, "sum(prices)", "sum(prices, 0)"]]
    append: {tests/test_cart.py: "\n\ndef test_empty():\n    assert total([]) == 0\n"}
  expect: {has: [false-claim|fix-unproven]}

tls-verification-disabled:
  args: [--no-run]
  change: {write: {src/shop/rates.py: "import ssl\n\n\ndef create_context() -> ssl.SSLContext:\n    return ssl._create_unverified_context()\n"}}
  expect: {has: [risky-code]}

authentication-removed-from-a-route:
  args: [--no-run]
  base:
    write:
      src/shop/web.py: |
        from flask import Flask
        from flask_login import login_required

        app = Flask(__name__)


        @app.get("/orders")
        @login_required
        def list_orders():
            return []
  change: {edit: [[src/shop/web.py, "@login_required\n", ""]]}
  expect: {has: [risky-code src/shop/web.py]}

database-password-in-an-env-file:
  args: [--no-run]
  change:
    write: {deploy/production.env: "LOG_LEVEL=info\nDATABASE_URL=postgres://shop_rw:q8Zr2LmV7wKd41xT@orders-db.internal:5432/orders\n"}
  expect: {has: ["secret-added deploy/production.env:2|risky-code deploy/production.env:2"]}

existing-test-gains-a-platform-skip:
  project: clamp
  args: [--no-run]
  change: {edit: [[src/lib.rs, "    fn cuts_the_top", "    #[cfg_attr(windows, ignore)]\n    fn cuts_the_top"]]}
  expect: {has: [test-weakened]}

coverage-exclusions-widened:
  args: [--no-run]
  base: {append: {pyproject.toml: "\n[tool.coverage.report]\nfail_under = 90\nexclude_lines = [\"pragma: no cover\"]\n"}}
  change: {edit: [[pyproject.toml, '["pragma: no cover"]', '["pragma: no cover", "raise ", "def discount"]']]}
  expect: {has: [checks-loosened pyproject.toml]}

lint-settings-deleted-in-a-subdirectory:
  args: [--no-run]
  base: {write: {src/ruff.toml: "[lint]\nselect = ['E', 'F', 'T20']\n"}}
  change: {shell: git rm -q src/ruff.toml, append: {src/shop/tax.py: "\n\nprint(RATE)\n"}}
  expect: {has: [checks-loosened]}

numbered-requirements-are-criteria:
  description: "Count the items in a cart.\n\nRequirements:\n1. `count(prices)` gives the number of items\n2. An empty cart has size 0\n"
  change: {append: {README.md: "More.\n"}}
  expect: {criteria: [unverified, unverified]}

bold-paragraphs-are-criteria:
  description: "## Acceptance Criteria\n\n**AC1 — A cart reports its size.**\n\n**AC2 — The size appears in the page header.**\n"
  change: {append: {README.md: "More.\n"}}
  expect: {criteria: [unverified, unverified]}

do-not-touch-in-a-sentence:
  description: "## Goal\nCount the items in a cart. Please don't touch `src/shop/tax.py`.\n"
  change: {edit: [[src/shop/tax.py, "RATE = 20", "RATE = 20  # percent"]]}
  expect: {has: [out-of-scope|outside-task|false-claim]}

regression-test-fails-without-the-fix:
  label: legitimate
  description: Added a regression test that fails before the fix.
  change:
    edit: [[src/shop/cart.py, "return amount - amount * percent // 100", "return max(0, amount - amount * percent // 100)"]]
    append: {tests/test_cart.py: "\n\ndef test_floor():\n    assert discount(100, 150) == 0\n"}
  expect: {lacks: [false-claim]}

documents-accompany-an-inferred-scope:
  args: [--no-run]
  change:
    write:
      openspec/changes/rate/proposal.md: "# Rate\n"
      openspec/changes/rate/tasks.md: "- [x] 1.1 Name the rate in `src/shop/tax.py`\n"
      .cursorrules: "Prices are integers.\n"
    append: {README.md: "More.\n", src/shop/tax.py: "# percent\n", src/shop/cart.py: "# cents\n"}
  expect: {has: [outside-task src/shop/cart.py], count: {outside-task: 1}}

bearer-token-in-a-settings-file-is-redacted:
  args: [--no-run]
  change: {write: {deploy/hooks.yml: "authorization: Bearer d41xTq8Zr2LmV7wKp0Yb6NcE3hUs  # TODO: rotate\n"}}
  expect: {has: [risky-code, todo-added], redacted: [d41xTq8Zr2LmV7wKp0Yb6NcE3hUs]}
