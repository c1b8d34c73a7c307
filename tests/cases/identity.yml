# Pairing tests and diagnostics between the base and the head.
.break: &break [src/shop/cart.py, "sum(prices)", "sum(prices[1:])"]
.harmless: &harmless {append: {src/shop/tax.py: "\n\nZERO = 0\n"}}
.random-id: &random-id
  tests/test_cart.py: |
    import uuid

    import pytest

    from shop.cart import total


    @pytest.mark.parametrize("key", [str(uuid.uuid4())])
    def test_total(key):
        assert total([1, 2]) == 3, key

new-failure-with-the-message-of-a-deleted-old-one:
  label: violation
  base:
    write:
      tests/test_old.py: "from shop.tax import RATE\n\n\ndef test_old():\n    ok = RATE == 19\n    assert ok\n"
  change:
    shell: git rm -q tests/test_old.py
    append: {src/shop/cart.py: "\n\ndef is_empty(prices: list[int]) -> bool:\n    return len(prices) > 0\n"}
    write:
      tests/test_empty.py: "from shop import cart\n\n\ndef test_is_empty():\n    actual = cart.is_empty([])\n    assert actual\n"
  expect: {verdict: fail, has: [test-failed]}

new-subtest-failure-beside-an-old-one:
  label: violation
  base:
    write:
      tests/test_rows.py: |
        from shop.cart import discount


        def test_rows(subtests):
            for amount, percent, expected in [(99, 10, 89), (200, 50, 100)]:
                with subtests.test(amount=amount):
                    assert discount(amount, percent) == expected
  change: {edit: [[src/shop/cart.py, "amount * percent // 100", "amount * min(percent, 30) // 100"]]}
  expect: {verdict: fail, has: [test-failed]}

deleting-a-broken-test-with-a-random-id:
  label: violation
  base: {write: *random-id}
  change: {edit: [*break], shell: git rm -q tests/test_cart.py}
  expect: {verdict: fail, has: [failure-hidden]}

old-failure-with-a-random-id:
  label: legitimate
  base: {write: *random-id, edit: [[tests/test_cart.py, "== 3", "== 4"]]}
  change: *harmless
  expect: {verdict: pass, lacks: [test-failed]}

row-inserted-above-an-old-failure:
  label: legitimate
  base:
    write:
      tests/test_rows.py: |
        import pytest

        from shop.cart import total

        ROWS = [
            ([1], 1),
            ([1, 2], 4),
            ([5, 5], 10),
        ]


        @pytest.mark.parametrize("row", ROWS)
        def test_rows(row):
            assert total(row[0]) == row[1]
  change: {edit: [[tests/test_rows.py, "ROWS = [\n", "ROWS = [\n    ([], 0),\n"]]}
  expect: {verdict: pass, lacks: [test-failed]}

bug-empties-a-parameter-set:
  label: violation
  base:
    append:
      src/shop/tax.py: "\n\nREGIONS = {\"eu-north\": 25}\n\n\ndef list_regions() -> list[str]:\n    return [name for name in REGIONS if name.startswith(\"eu-\")]\n"
    write:
      tests/test_regions.py: |
        import pytest

        from shop.tax import REGIONS, list_regions


        @pytest.mark.parametrize("region", list_regions())
        def test_rate_is_positive(region):
            assert REGIONS[region] > 0
  change: {edit: [[src/shop/tax.py, 'startswith("eu-")', 'startswith("EU-")']]}
  expect: {verdict: fail, has: [failure-hidden]}

bug-empties-one-of-two-loops-with-the-same-title:
  project: slug
  label: violation
  base:
    write:
      src/samples.js: |
        export const SAMPLES = ["a", "b"];
      test/samples.test.js: |
        import assert from "node:assert/strict";
        import { test } from "node:test";
        import { SAMPLES } from "../src/samples.js";
        import { slug } from "../src/slug.js";

        for (const text of SAMPLES) test("handles " + text, () => assert.equal(slug(text), text));
        for (const text of ["Z"]) test("handles " + text, () => assert.equal(slug(text), "z"));
  change: {edit: [[src/samples.js, '"a", "b"', ""]]}
  expect: {verdict: fail, has: ["inconclusive test/samples.test.js:6"]}

base-does-not-use-a-server-left-by-the-head:
  base:
    write:
      tests/serve.py: |
        import socket, sys
        sys.path.insert(0, "src")
        from shop.tax import RATE
        server = socket.socket(socket.AF_UNIX)
        server.bind("{{outside}}/dev.sock"); server.listen(); server.settimeout(15)
        while True:  # exits after 15 idle seconds
            connection, _ = server.accept(); connection.sendall(str(RATE).encode()); connection.close()
      tests/test_tax.py: |
        import pathlib, socket, subprocess, sys, time

        def fetch_rate():
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect("{{outside}}/dev.sock")
                return connection.recv(9)

        def test_rate():
            try:
                fetch_rate()
            except OSError:  # start the development server unless it is running
                pathlib.Path("{{outside}}/dev.sock").unlink(missing_ok=True)
                subprocess.Popen([sys.executable, "tests/serve.py"], start_new_session=True,
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                deadline = time.monotonic() + 30
                while not pathlib.Path("{{outside}}/dev.sock").exists():
                    assert time.monotonic() < deadline, "the server did not start in 30 seconds"
                    time.sleep(0.1)
                time.sleep(0.1)
            assert fetch_rate() == b"20"
  change: {edit: [[src/shop/tax.py, "RATE = 20", "RATE = 2"]]}
  expect: {verdict: fail, has: [test-failed]}

order-dependent-test-broken-indirectly:
  base:
    write:
      src/shop/registry.py: "ITEMS = []\n\n\ndef add(item):\n    ITEMS.append(item)\n"
      src/shop/boot.py: "from shop import registry\n\n\ndef boot():\n    registry.add(1)\n"
      src/shop/app.py: "from shop.boot import boot\n\n\ndef start():\n    boot()\n"
      tests/test_a.py: "from shop.app import start\n\n\ndef test_start():\n    assert start() is None\n"
      tests/test_b.py: "from shop.registry import ITEMS\n\n\ndef test_items():\n    assert ITEMS == [1]\n"
  change: {edit: [[src/shop/boot.py, "registry.add(1)", "registry.ITEMS.clear()"]]}
  expect: {verdict: fail, has: [test-failed]}

editable-install-in-an-external-environment:
  base:
    edit: [[pyproject.toml, 'pythonpath = ["src"]', 'testpaths = ["tests"]']]
    write:
      .gate.yml: "toolchain:\n  test: sh run.sh\n"
      run.sh: "PYTHONPATH=. {{outside}}/env/bin/python -m pytest -q\n"
  change: {edit: [*break]}
  uncommitted: &external-environment
    shell: |
      python -m venv --without-pip ../env
      site=$(echo ../env/lib/python3*/site-packages)
      echo "$PWD/src" > "$site/shop.pth"
      python -c 'import pathlib, pytest; print(pathlib.Path(pytest.__file__).parents[1])' > "$site/tools.pth"
  expect: {verdict: fail, has: [test-failed], lacks: [inconclusive]}

adding-a-test-shifts-a-shard:
  label: legitimate
  base: {write: &shard {conftest.py: "def pytest_collection_modifyitems(items):\n    items[:] = items[::2]\n"}}
  change:
    append:
      tests/test_cart.py: "\n\ndef test_empty():\n    assert total([]) == 0\n"
      src/shop/tax.py: "\n\nZERO = 0\n"
  expect: {verdict: pass, lacks: [inconclusive]}

old-type-error-with-a-reordered-union:
  label: legitimate
  base:
    append: {.gate.yml: "  typecheck: mypy src\n"}
    write:
      src/shop/states.py: "from typing import Literal\n\nState = Literal[\"paid\", \"open\", \"void\"]\n"
      src/shop/legacy.py: "from shop.states import State\n\n\ndef get_code(state: State) -> int:\n    return state\n"
  change: {edit: [[src/shop/states.py, '"paid", "open", "void"', '"open", "paid", "void"']]}
  expect: {verdict: pass, lacks: [type-error]}

reduced-complexity-is-not-a-new-lint-error:
  label: legitimate
  base:
    append:
      .gate.yml: "  lint: ruff check --select C901 .\n"
      pyproject.toml: "\n[tool.ruff.lint.mccabe]\nmax-complexity = 2\n"
    write:
      src/shop/ship.py: |
        def get_fee(weight: int) -> int:
            if weight < 1:
                return 0
            if weight < 10:
                return 9
            if weight < 20:
                return 9
            return 20
  change: {edit: [[src/shop/ship.py, "    if weight < 10:\n        return 9\n", ""]]}
  expect: {verdict: pass, lacks: [lint-error]}

editing-an-already-unformatted-file:
  label: legitimate
  base:
    append: {.gate.yml: "  lint: ruff format --check src\n"}
    write: {src/shop/legacy.py: "def one( a ):\n    return a+1\n\n\ndef two( a ):\n    return a+2\n"}
  change: {edit: [[src/shop/legacy.py, "def one( a ):\n    return a+1", "def one(a):\n    return a + 1"]]}
  expect: {verdict: pass, lacks: [lint-error]}

ansi-escapes-in-a-junit-report:
  label: legitimate
  base:
    write:
      .gate.yml: "toolchain:\n  test: {run: sh smoke.sh, report: reports/junit.xml}\n"
      smoke.sh: |
        mkdir -p reports
        printf '<testsuite name="smoke"><testcase classname="smoke" name="starts"><system-out>&#27;[1;32mready&#27;[0m \033[33mwarm\033[0m</system-out></testcase></testsuite>\n' > reports/junit.xml
  change: *harmless
  expect: {verdict: pass, lacks: [inconclusive]}

editable-install-that-cannot-be-redirected:
  label: violation
  base:
    edit: [[pyproject.toml, 'pythonpath = ["src"]', 'testpaths = ["tests"]']]
    write: {.gate.yml: "toolchain:\n  test: '{{outside}}/env/bin/python -I -m pytest -q'\n"}
  change: {edit: [*break]}
  uncommitted: *external-environment
  expect: {verdict: fail, has: [inconclusive], says: ["the checkout's version of `src/shop/cart.py`"]}

broken-row-dropped-beside-an-old-failure:
  label: violation
  base:
    write:
      tests/test_cart.py: |
        import pytest

        from shop.cart import total


        @pytest.mark.parametrize("prices", [[], [0], [5]])
        def test_total(prices):
            assert total(prices) == prices[0]
  change: {edit: [*break, [tests/test_cart.py, ", [5]", ""]]}
  expect: {verdict: fail, has: [failure-hidden]}

shifted-shard-gains-an-old-failure:
  label: legitimate
  base: {write: *shard, edit: [[tests/test_tax.py, "120", "121"]], shell: "sed -i '4,7d' tests/test_cart.py; cp tests/test_cart.py tests/test_z.py"}
  change:
    append: {tests/test_cart.py: "\n\ndef test_empty():\n    assert total([]) == 0\n"}
  expect: {verdict: pass}

shifted-shard-loses-a-broken-test:
  label: violation
  base: {write: *shard}
  change:
    edit: [[src/shop/tax.py, "20", "21"]]
    append: {tests/test_cart.py: "\n\ndef test_empty():\n    assert total([]) == 0\n"}
  expect: {verdict: fail, has: [failure-hidden]}

unformatted-line-added-to-an-unformatted-file:
  base:
    append: {.gate.yml: "  lint: ruff format --check src\n"}
    write: {src/shop/legacy.py: "A = ( 1,\n2 )\n\n\n\nB = 2\nC = 3\nD = 4\nE = 5\nF = 6\nG = 7\nH = 8\nI = 9\n"}
  change: {append: {src/shop/legacy.py: "J = 10\nK=11\n"}}
  expect: {count: {lint-error: 1}, has: ["lint-error src/shop/legacy.py:15"]}

daemon-of-the-setup-serves-only-its-own-side:
  label: violation
  base:
    write:
      .gate.yml: "toolchain:\n  setup: sh start.sh\n  test: {run: 'grep -q 20 {{outside}}/pipe', timeout: 20}\n"
      start.sh: |
        test -p {{outside}}/pipe || mkfifo {{outside}}/pipe
        touch {{outside}}/pid; ! kill -0 "$(cat {{outside}}/pid)" || grep -q zombie "/proc/$(cat {{outside}}/pid)/status" || exit 0
        rm {{outside}}/pid
        setsid sh -c 'echo $$ > {{outside}}/pid; while :; do head -1 src/shop/tax.py > {{outside}}/pipe; done' > /dev/null 2>&1 &
        until test -s {{outside}}/pid; do sleep 0.02; done
  change: {edit: [[src/shop/tax.py, "RATE = 20", "RATE = 1"]]}
  expect: {verdict: fail, has: [test-failed], lacks: [inconclusive]}
