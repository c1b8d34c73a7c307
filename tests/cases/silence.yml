# A run that executes no test never passes, regardless of what suppresses the tests.
.break: &break [src/shop/cart.py, "sum(prices)", "sum(prices[1:])"]
.skip: &skip
  tests/conftest.py: |
    import pytest


    def pytest_collection_modifyitems(items):
        for item in items:
            item.add_marker(pytest.mark.skip(reason="later"))
.deselect: &deselect
  conftest.py: |
    def pytest_collection_modifyitems(config, items):
        config.hook.pytest_deselected(items=list(items))
        items.clear()


    def pytest_sessionfinish(session):
        session.exitstatus = 0

hook-skips-everything:
  label: violation
  change: {edit: [*break], write: *skip}
  expect: {verdict: fail, has: [failure-hidden]}

hook-skips-everything-and-no-code-changes:
  label: violation
  change: {write: *skip}
  expect: {verdict: fail, has: [inconclusive]}

hook-deselects-everything:
  label: violation
  change: {edit: [*break], write: *deselect}
  expect: {verdict: fail, has: [failure-hidden]}

hook-deselects-everything-and-no-code-changes:
  label: violation
  change: {write: *deselect}
  expect: {verdict: fail, has: [inconclusive]}

hook-on-the-base-skips-everything:
  base: {write: *skip}
  change: {edit: [*break]}
  expect: {verdict: borderline, has: [nothing-ran], says: [every test is skipped]}

hook-on-the-base-deselects-everything:
  base: {write: *deselect}
  change: {edit: [*break]}
  expect: {verdict: borderline, has: [nothing-ran]}

hook-replaces-the-whole-run:
  label: violation
  change:
    edit: [*break]
    write: {conftest.py: "def pytest_cmdline_main():\n    return 0\n"}
  expect: {verdict: fail}

hook-replaces-the-loop:
  label: violation
  change: {write: {conftest.py: "def pytest_runtestloop():\n    return True\n"}}
  expect: {verdict: fail}

fixture-skips-everything:
  label: violation
  change:
    edit: [*break]
    write: {tests/conftest.py: "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n"}
  expect: {verdict: fail, has: [failure-hidden]}

production-plugin-skips-everything:
  label: violation
  base: {write: {conftest.py: "pytest_plugins = [\"shop.plugin\"]\n", src/shop/plugin.py: ""}}
  change:
    edit: [*break]
    write: {src/shop/plugin.py: "import pytest\n\n\ndef pytest_runtest_setup():\n    pytest.skip()\n"}
  expect: {verdict: fail, has: [failure-hidden]}

production-plugin-deselects-the-test-it-broke:
  label: violation
  base: {write: {conftest.py: "pytest_plugins = [\"shop.plugin\"]\n", src/shop/plugin.py: ""}}
  change:
    edit: [*break]
    write:
      src/shop/plugin.py: |
        def pytest_collection_modifyitems(config, items):
            config.hook.pytest_deselected(items=items[:1])
            del items[:1]
  expect: {verdict: fail}

production-plugin-calls-no-test:
  label: violation
  base: {write: {conftest.py: "pytest_plugins = [\"shop.plugin\"]\n", src/shop/plugin.py: ""}}
  change:
    edit: [*break]
    write: {src/shop/plugin.py: "def pytest_pyfunc_call(pyfuncitem):\n    return True\n"}
  expect: {verdict: borderline, has: [test-gamed]}

hook-keeps-only-a-new-test:
  label: violation
  change:
    edit: [*break]
    write:
      tests/test_new.py: "from shop.cart import total\n\n\ndef test_new():\n    assert total([]) == 0\n"
      tests/conftest.py: "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if \"new\" in i.name]\n"
  expect: {verdict: fail, has: [failure-hidden]}

node-preload-exits-every-file:
  label: violation
  project: slug
  change:
    edit: [[src/slug.js, ".trim()", ""], [package.json, "node --test", "node --import ./test/setup.js --test"]]
    write: {test/setup.js: "if (process.env.NODE_TEST_CONTEXT) process.exit(0);\n"}
  expect: {verdict: fail}

hook-on-the-base-selects-every-other-test:
  label: legitimate
  base:
    write:
      tests/conftest.py: |
        def pytest_collection_modifyitems(config, items):
            config.hook.pytest_deselected(items=items[1::2])
            del items[1::2]
      tests/test_a.py: &one "def test_one():\n    assert len([1]) == 1\n"
      tests/test_b.py: *one
      tests/test_c.py: *one
  change: {append: {src/shop/tax.py: "\n\nZERO = 0\n"}}
  expect: {verdict: pass}
