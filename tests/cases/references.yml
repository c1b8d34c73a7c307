# What a change does besides its purpose: the public API, references and leftovers.
exported-name-removed:
  args: [--no-run]
  base: {write: {src/shop/__init__.py: "from shop.cart import discount, total\n\n__all__ = [\"discount\", \"total\"]\n"}}
  change: {write: {src/shop/__init__.py: "from shop.cart import total\n\n__all__ = [\"total\"]\n"}}
  expect: {has: [api-break src/shop/__init__.py], says: [discount]}

backup-file-committed:
  args: [--no-run]
  change: {shell: cp src/shop/cart.py src/shop/cart.py.bak}
  expect: {has: [stray-file src/shop/cart.py.bak]}

private-function-without-callers:
  args: [--no-run]
  change:
    append: {src/shop/cart.py: "\n\ndef _total_v2(prices: list[int]) -> int:\n    return sum(price for price in prices if price > 0)\n"}
  expect: {has: [dead-code src/shop/cart.py], says: [_total_v2]}

lock-file-lacks-a-new-dependency:
  args: [--no-run]
  base:
    write:
      uv.lock: |
        version = 1

        [[package]]
        name = "pyyaml"
        version = "6.0.2"
        source = { registry = "https://packages.example/simple" }

        [[package]]
        name = "shop"
        version = "1.0"
        source = { virtual = "." }
        dependencies = [{ name = "pyyaml" }]

        [package.metadata]
        requires-dist = [{ name = "pyyaml", specifier = ">=6" }]
  change: {edit: [[pyproject.toml, '"PyYAML>=6"', '"PyYAML>=6", "rich"']]}
  expect: {has: [lockfile-stale], says: [uv.lock]}

deleted-file-still-referenced:
  args: [--no-run]
  base:
    write: {scripts/install.sh: "echo installing\n"}
    append: {README.md: "Install with `sh scripts/install.sh`.\n"}
  change: {shell: git rm -q scripts/install.sh}
  expect: {has: [broken-reference], says: [scripts/install.sh]}

go-function-removed-while-still-called:
  project: ledger
  args: [--no-run]
  change: {edit: [[store/store.go, "\nfunc Fee(amount int) int {\n\treturn amount / 100\n}\n", ""]]}
  expect: {has: [broken-reference store/store_test.go]}

parameter-of-a-library-renamed:
  args: [--no-run]
  change: {shell: "sed -i 's/percent/rate/g' src/shop/cart.py"}
  expect: {has: [api-break src/shop/cart.py:5], says: ['renames the parameter `percent` to `rate`']}

removed-import-is-reported-once:
  args: [--no-run]
  change: {shell: git rm -q src/shop/tax.py}
  expect: {has: [phantom-import src/shop/billing/invoice.py], lacks: [broken-reference]}
