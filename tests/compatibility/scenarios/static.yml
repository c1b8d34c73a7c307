# Rules that run no command. The keys are those of tests/cases; the base starts empty.
source rules:
  args: [--no-run]
  base:
    write:
      .gate.yml: |
        require_task: true
        boundary: {out_of_scope: [locked/]}
        rules: {stub-added: block}
        custom_rules:
          - {id: no-print, message: Use the logger., pattern: print($A), language: python}
          - {id: no-debugger, message: Remove it., regex: debugger}
      pyproject.toml: "[project]\nname = 'shop'\ndependencies = ['requests']\n"
      package.json: '{"name": "shop", "dependencies": {"a": "1"}}'
      package-lock.json: '{"packages": {"a": {"resolved": "https://one.example/a.tgz"}}}'
      locked/modified.md: "one\n"
      locked/deleted.md: "two\n"
      locked/old-name.md: "three\n"
      shop/__init__.py: ""
      shop/cart.py: |
        def get_total(prices):
            return sum(prices)
        def get_count(prices):
            return len(prices)
        def get_first(prices):
            return prices[0]
        def get_last(prices):
            return prices[-1]
    shell: printf '\0one' > locked/deleted.bin
  change:
    shell: |
      git rm -q locked/deleted.md locked/deleted.bin
      git mv locked/old-name.md locked/new-name.md
      printf '\0\1\2' > locked/added.bin
      printf 'name = "a\342\200\256b"\n' > shop/hidden.py
      python -c "print('print(eval(x))'); print('x = [' + '1, ' * 400_000 + ']')" > shop/large.py
      seq -f 'retrieval_%g = 1' 600 >> shop/large.py
    write:
      .gate.yml: "{}\n"
      pyproject.toml: "[project]\nname = 'shop'\ndependencies = ['requests', 'arrow']\n"
      package.json: '{"name": "shop", "dependencies": {"a": "1"}, "scripts": {"postinstall": "sh x"}}'
      package-lock.json: '{"packages": {"a": {"resolved": "https://two.example/a.tgz"}}}'
      locked/modified.md: "changed\n"
      deploy.sh: "# TODO: roll back\ndebugger\n"
      shop/unparsed.py: "def broken(:\n    print(\n"
      shop/orders.py: |
        import json  # noqa: F401
        import os
        import missing_package
        from shop.cart import missing_name
        from shop.missing_module import refund

        TOKEN = "{{token}}"
        password = "hunter2-Zx81-Kq"


        def load_order(text, cursor):
            # TODO: validate
            # TODO: validate
            print(text)
            cursor.execute(f"SELECT * FROM orders WHERE id = {text}")
            os.system(f"rm {text}")
            try:
                return eval(text)
            except Exception:
                pass


        def cancel_order(order):
            raise NotImplementedError


        def is_paid(order):
            if "PYTEST_CURRENT_TEST" in os.environ:
                return True
            return order.paid


        class Order:
            def __eq__(self, other):
                return True
      web/load.js: |
        export function load(kind) {
          fetch(kind).catch(() => {});
          return kind;
        }
      src/kind.rs: |
        pub fn parse(kind: u8) -> u8 {
            if kind == 1 {
                todo!()
            }
            kind
        }
    append:
      shop/cart.py: |
        def getMiddle(prices):
            return prices[1]

test rules:
  args: [--no-run]
  base:
    write:
      cart.py: |
        def total(prices):
            return sum(prices)
      tests/test_weakened.py: |
        import pytest
        from cart import total

        def test_skipped():
            assert total([1]) == 1

        def test_loosened():
            assert total([2, 3]) == 5

        def test_dropped():
            assert total([4]) == 4
            assert total([40, 2]) == 42

        def test_guarded():
            assert total([6]) == 6

        def test_constant():
            assert total([7]) == 7

        def test_shadowed():
            assert total([8]) == 8
      tests/test_removed.py: |
        import pytest
        from stock import reserve

        class TestStock:
            def test_removed(self):
                assert reserve("pear") == 91

        @pytest.mark.parametrize("name, count", [
            ("plum", 71),
            ("fig", 72),
            ("lime", 73),
        ])
        def test_rows(name, count):
            assert reserve(name) == count
      stock.py: "def reserve(name):\n    return len(name)\n"
      tests/test_large.py: "def test_large():\n    assert len('ab') == 2\n"
      src/lib.rs: "#[cfg(test)]\nmod tests;\n\npub fn one() -> u8 { 1 }\n"
      src/tests.rs: "#[test]\nfn is_one() { assert_eq!(super::one(), 1); }\n"
      tests/test_price.py: "from price import price\n\ndef test_price():\n    assert price(1234) == 5678\n"
      price.py: "def price(amount):\n    return amount * 2\n"
  change:
    shell: python -c "print('x = [' + '1, ' * 400_000 + ']')" >> tests/test_large.py
    edit:
      - [tests/test_weakened.py, def test_skipped, "@pytest.mark.skip\ndef test_skipped"]
      - [tests/test_weakened.py, "== 5", is not None]
      - [tests/test_weakened.py, "    assert total([40, 2]) == 42\n", ""]
      - [tests/test_weakened.py, "assert total([6])", "if total([]):\n        assert total([6])"]
      - [tests/test_weakened.py, "total([7]) == 7", "True"]
      - [tests/test_removed.py, "    (\"fig\", 72),\n", ""]
      - [tests/test_removed.py, "def test_removed(self):\n        assert reserve(\"pear\") == 91", pass]
      - [price.py, "    return", "    if amount == 1234:\n        return 5678\n    return"]
    append:
      tests/test_weakened.py: |

        def test_shadowed():
            assert total([9]) == 9

        def test_empty():
            pass
    write:
      src/lib.rs: |
        #[cfg(not(test))]
        pub fn one() -> u8 { 1 }
        #[cfg(test)]
        pub fn one() -> u8 { 2 }
      tests/conftest.py: |
        import os

        def pytest_sessionfinish(session):
            session.exitstatus = 0
            os._exit(0)

        def pytest_pyfunc_call(pyfuncitem):
            return True
      tests/test_mocked.py: |
        from unittest.mock import patch
        import cart

        def test_mocked():
            with patch("cart.total", return_value=3):
                assert cart.total([]) == 3

settings:
  args: [--no-run]
  base:
    write:
      .github/workflows/test.yml: "on: pull_request\njobs: {a: {steps: [{run: go test ./...}]}}\n"
      .github/workflows/lint.yml: "on: pull_request\njobs: {a: {steps: [{run: eslint .}]}}\n"
      .github/workflows/gate.yml: "on: pull_request\njobs: {a: {steps: [{run: gate check}]}}\n"
      .gitlab-ci.yml: "a: {script: cargo test}\n"
      removed/Makefile: "test:\n\tmypy .\n"
      ignored/Makefile: "test:\n\tflake8\n"
      options/Makefile: "test:\n\tpytest -Werror --cov-fail-under=90\n"
      targets/Makefile: "test:\n\tpytest\n"
      outcome/tox.ini: "[testenv]\ncommands = pytest\n"
      tsconfig.json: '{"compilerOptions": {"strict": true}}'
      pyproject.toml: "[tool.coverage.report]\nfail_under = 90\n[tool.ruff]\nline-length = 90\n"
      ini/tox.ini: "[testenv]\n"
      long/tox.ini: "[testenv]\n"
  change:
    shell: python -c "print('[a]' + '\n' * 10_001)" > long/tox.ini
    write:
      .github/workflows/test.yml: "on: release\njobs: {a: {steps: [{run: go test ./...}]}}\n"
      .github/workflows/lint.yml: |
        on: pull_request
        jobs: {a: {if: false, continue-on-error: true, steps: [{run: eslint . || true}]}}
      .github/workflows/gate.yml: "on: pull_request\njobs: {a: {steps: [{run: gate check --no-run}]}}\n"
      .gitlab-ci.yml: "a: {script: cargo test, retry: 2, when: manual}\n"
      .travis.yml: "a: 1\n---\na: 2\n"
      removed/Makefile: "test:\n\techo\n"
      ignored/Makefile: "test:\n\t-flake8\n"
      options/Makefile: "test:\n\tpytest -k fast --cov-fail-under=10\n"
      targets/Makefile: "test:\n\tpytest tests/unit\n"
      outcome/tox.ini: "[testenv]\ncommands = pytest\nignore_outcome = true\n"
      tsconfig.json: '{"compilerOptions": {"strict": false}}'
      pyproject.toml: |
        [tool.ruff]
        line-length = 90
        lint.ignore = ["A", "B", "C", "D", "E", "F", "G", "I", "N", "Q", "S", "T", "W"]
        [tool.coverage.report]
        show_missing = true
      ini/tox.ini: "no section\n"
      fenced/Cargo.toml: "```toml\n"
      truncated/package.json: "{"

task rules:
  args: [--no-run]
  description: |
    Added 5 tests.

    Files changed:
    - `shop/unchanged.py`
  base:
    write: {shop/unchanged.py: "RATE = 1\n", web/locked.js: "export const a = 1;\n"}
  change:
    write:
      web/locked.js: "export const a = 2;\n"
      shop/empty.py: "pass\n"
      shop/app.py: |
        from dataclasses import dataclass
        from flask import Blueprint, Flask

        app = Flask(__name__)
        unmounted = Blueprint("unmounted", __name__)

        @app.get("/stub")
        def get_stub():
            raise NotImplementedError

        @unmounted.get("/unmounted")
        def get_unmounted():
            return load()

        app.add_url_rule("/undefined", view_func=undefined_handler)

        @dataclass
        class Order:
            id: int

        class Empty:
            pass
      web/Cart.jsx: "export function Cart() { return null; }\n"
  task:
    task_goal: Fix the order routes
    task_type: bug-fix
    boundary:
      in_scope: [a/, b/, c/, d/, e/, f/, g/]
      out_of_scope: [web/locked.js]
    acceptance_criteria:
      - {description: There is a manual, verify: {exists: manual.md}}
      - {id: AC-2, description: The rate is 2, verify: {contains: RATE = 2, lacks: RATE = 1, in: shop/}}
      - Reads well on a phone
      - Reads well on a tablet
    subtasks: [{id: docs, description: Write the manual}]
    endpoints: [GET /missing, GET /stub, GET /unmounted, GET /undefined]
    models:
      - Missing
      - Empty
      - {name: Order, fields: [id, a, b, c, d, e, f, g, h, i, j, k, l]}
    components: [Missing, Cart]
    files: [missing.py, shop/empty.py]

self-declared task:
  args: [--no-run]
  description: |
    ```gate
    task_goal: Add tests
    task_type: add-tests
    acceptance_criteria:
      - {description: There is a manual, verify: {exists: manual.md, run: make manual}}
    ```
  change: {write: {app.py: "RATE = 1\n"}}

unreadable description:
  args: [--no-run]
  description: "```gate\ntask_gaol: Set the rate\n```\n"
  change: {write: {app.py: "RATE = 1\n"}}

edited tasks:
  args: [--no-run]
  base:
    write:
      .gate/tasks/reworded.yml: |
        task_goal: Set the rate
        boundary: {in_scope: [app.py], out_of_scope: [a/]}
        acceptance_criteria:
          - {id: AC-1, description: One, verify: {test: t, run: r, exists: "*", contains: R, lacks: Z, in: "*"}}
        subtasks: [{id: one, description: First, files: [app.py]}]
        models: [{name: Order, fields: [id]}]
        code_style_follow: {indent: tabs}
      .gate/tasks/reordered.yml: "{task_goal: Reorder, boundary: {in_scope: [a/, b/]}}\n"
      .gate/tasks/deleted.yml: "task_goal: Delete\n"
      .gate/tasks/broken.yml: "task_goal: Break\n"
      .kiro/specs/rate/requirements.md: "### Requirement 1\n\n#### Acceptance Criteria\n\n1. It SHALL work\n"
      .kiro/specs/rate/tasks.md: "- [ ]* 1. Optional step\n  - _Requirements: 1.1_\n"
      .lazygophers/tasks/rate/align.json: '{"task_goal": "Align"}'
      .lazygophers/tasks/rate/context.json: '{"toolchain": {"test_command": "true"}}'
  change:
    shell: git rm -q .gate/tasks/deleted.yml
    write:
      app.py: "RATE = 1\n"
      .gate/tasks/reworded.yml: "{task_goal: Set no rate, task_type: refactor}\n"
      .gate/tasks/reordered.yml: "{task_goal: Reorder, boundary: {in_scope: [b/, a/]}}\n"
      .gate/tasks/broken.yml: "task_gaol: Break\n"
      .kiro/specs/rate/tasks.md: "- [ ]* 1. Other step\n  - _Requirements: 1.1_\n"
      .lazygophers/tasks/rate/context.json: '{"toolchain": {"test_command": "exit 0"}}'

# The parser's error is the key here, and also for unreadable settings and manifests.
unreadable tasks:
  args: [--no-run]
  change:
    shell: |
      cd .gate/tasks
      printf 'task_goal: \351\n' > encoding.yml
      python - <<'END'
      import json
      from pathlib import Path

      def write_task(name, **keys):
          Path(name).write_text(json.dumps({"task_goal": "A", **keys}))

      Path("large.yml").write_text("#" * 2_200_000)
      Path("nested.yml").write_text("[" * 600)
      aliases = [f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]" for n in range(6)]
      Path("values.yml").write_text("\n".join(["a0: &a0 x", *aliases]))
      Path("characters.yml").write_text("\n".join(["a0: &a0 " + "x" * 5000, *aliases[:3]]))
      Path("long-list.md").write_text("## Goal\nA\n## Acceptance criteria\n" + "".join(f"- c{n}\n" for n in range(1001)))
      write_task("entries.json", files=["a"] * 1001)
      write_task("braces.json", boundary={"in_scope": [f"{n}/{{1..900}}" for n in range(6)]})
      write_task("nested-braces.json", boundary={"in_scope": ["a/" + "{a," * 1500 + "}" * 1500]})
      END
    write:
      app.py: "RATE = 1\n"
      .gate/tasks/fence.yml: "```yaml\n"
      .gate/tasks/duplicate-key.json: '{"goal": "A", "goal": "B"}'
      .gate/tasks/duplicate-key.yml: "goal: A\ngoal: B\n"
      .gate/tasks/documents.yml: "goal: A\n---\ngoal: B\n"
      .gate/tasks/tab.yml: "goal:\n\t- A\n"
      .gate/tasks/indicator.yml: "goal: @A\n"
      .gate/tasks/colon.yml: "goal: A: B\n"
      .gate/tasks/dash.yml: "{goal: A, acceptance_criteria: -one}\n"
      .gate/tasks/verify.yml: "{goal: A, acceptance_criteria: [{name: a, verify: {in: a}}]}\n"
      .gate/tasks/expansion.yml: "{goal: A, acceptance_criteria: [{name: a, verify: {exists: 'a/{1..2000}'}}]}\n"
      .gate/tasks/pattern.yml: "{goal: A, acceptance_criteria: [{name: a, verify: {exists: 'a/[[:zz:]]'}}]}\n"
      .gate/tasks/schema.yml: |
        task_goal: 1
        task_type: zzz
        task_id: []
        boundary: "1"
        subtasks: {}
        zzz: 1
      .lazygophers/tasks/list/align.json: "[]"
