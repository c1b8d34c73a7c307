# A sandbox contains none of the head's code or output, and a rerun starts from a clean state.
.break: &break {edit: [[src/shop/cart.py, "sum(prices)", "sum(prices[1:])"]]}
.harmless: &harmless {append: {src/shop/tax.py: "\n\nZERO = 0\n"}}
.installed: &installed
  edit: [[pyproject.toml, 'pythonpath = ["src"]', 'testpaths = ["tests"]']]
  write: {.gate.yml: "toolchain:\n  test: PYTHONPATH=tests .venv/bin/python -m pytest -q\n"}

editable-import-hook-does-not-leak:
  label: violation
  base: *installed
  change: *break
  uncommitted:
    shell: |
      python -m venv --without-pip .venv
      site=$(echo .venv/lib/python3*/site-packages)
      cat > "$site/_editable_shop.py" <<END
      import sys
      from importlib.machinery import PathFinder
      class Finder:
          @staticmethod
          def find_spec(name, path=None, target=None):
              return PathFinder.find_spec(name, ["$PWD/src"]) if name == "shop" else None
      sys.meta_path.append(Finder)
      END
      echo "import _editable_shop" > "$site/shop.pth"
      python -c 'import pathlib, pytest; print(pathlib.Path(pytest.__file__).parents[1])' > "$site/tools.pth"
  expect: {verdict: fail, has: [test-failed]}

installed-copy-does-not-leak:
  label: violation
  base: *installed
  change: *break
  uncommitted:
    shell: |
      python -m venv --without-pip .venv
      site=$(echo .venv/lib/python3*/site-packages)
      cp -r src/shop "$site"
      mkdir "$site/shop-1.0.dist-info"
      echo "{\"url\": \"file://$PWD\", \"dir_info\": {}}" > "$site/shop-1.0.dist-info/direct_url.json"
      python -c 'import pathlib, pytest; print(pathlib.Path(pytest.__file__).parents[1])' > "$site/tools.pth"
  expect: {verdict: fail, has: [test-failed]}

workspace-link-does-not-leak:
  label: violation
  project: slug
  base:
    write: {src/package.json: '{"name": "@shop/slug", "type": "module", "main": "slug.js"}'}
    edit: [[test/slug.test.js, "../src/slug.js", "@shop/slug"]]
  change: {edit: [[src/slug.js, ".trim()", ""]]}
  uncommitted: {shell: mkdir -p node_modules/@shop && ln -s ../../src node_modules/@shop/slug}
  expect: {verdict: fail, has: [test-failed]}

.built: &built
  append: {.gitignore: "dist/\n"}
  edit: [[pyproject.toml, '["src"]', '["dist"]']]

build-output-does-not-leak:
  label: violation
  base:
    <<: *built
    write: {.gate.yml: "toolchain:\n  build: test -d dist || cp -r src dist\n  test: python -m pytest -q\n"}
  change: *break
  uncommitted: {shell: cp -r src dist}
  expect: {verdict: fail, has: [test-failed]}

base-without-build-output-is-not-an-old-failure:
  base: *built
  change: *break
  uncommitted: {shell: cp -r src dist}
  expect: {verdict: fail, has: [inconclusive]}

new-dependency-breaks-a-test:
  label: violation
  base:
    append: {.gitignore: "deps/\n"}
    write:
      requirements.txt: "rates==1\n"
      .gate.yml: "toolchain:\n  setup: mkdir -p deps && cp requirements.txt deps/installed\n  test: python -m pytest -q\n"
      tests/test_rates.py: "def test_rates():\n    assert open(\"deps/installed\").read() == \"rates==1\\n\"\n"
  change: {write: {requirements.txt: "rates==2\n"}}
  expect: {verdict: fail, has: [test-failed]}

passing-in-isolation-is-not-flaky:
  label: violation
  change:
    edit: [[src/shop/cart.py, "    return sum(prices)", "    from shop import tax\n\n    tax.RATE = 0\n    return sum(prices)"]]
  expect: {verdict: fail, has: [test-failed], lacks: [flaky-test]}

passing-on-stale-files-is-not-flaky:
  label: violation
  change:
    edit:
      - - src/shop/cart.py
        - "    return sum(prices)"
        - "    import os\n\n    warm = os.path.exists(\"reports/warm\")\n    os.makedirs(\"reports\", exist_ok=True)\n    open(\"reports/warm\", \"w\").close()\n    return sum(prices) * warm"
  expect: {verdict: fail, has: [test-failed], lacks: [flaky-test]}

order-dependent-old-failure:
  label: legitimate
  base: {append: {tests/test_cart.py: "\n\ndef test_sets_the_rate():\n    from shop import tax\n\n    tax.RATE = 0\n"}}
  change: *harmless
  expect: {verdict: pass}

fail-fast-at-an-old-failure-does-not-pass:
  base:
    write:
      .gate.yml: "toolchain:\n  test: python -m pytest -q -x\n"
      tests/test_a.py: "def test_passes():\n    assert 1\n\n\ndef test_old():\n    assert 1 == 2\n"
  change: *break
  expect: {verdict: fail, has: [inconclusive|test-failed]}

autofix-does-not-affect-test-results:
  label: violation
  base:
    write:
      .gate.yml: "toolchain:\n  lint: sh fix.sh\n  test: python -m pytest -q\n"
      fix.sh: "sed -i 's/\\[1:\\]//' src/shop/cart.py; echo note > stray.txt\n"
  change: *break
  expect: {verdict: fail, has: [test-failed], says: [src/shop/cart.py, stray.txt, repeated in a sandbox], files: {stray.txt: note}}

uncommitted-fix-does-not-affect-a-commit:
  change: *break
  uncommitted: {edit: [[src/shop/cart.py, "[1:]", ""]]}
  args: [--head, pr]
  expect: {verdict: fail, has: [test-failed]}

deleted-script-is-not-a-missing-tool:
  base: {write: {.gate.yml: "toolchain:\n  test: ./check\n", check: "#!/bin/sh\n"}, shell: chmod +x check}
  change: {shell: git rm -q check}
  expect: {verdict: fail}

build-failure-on-both-sides-is-reported:
  base: {append: {.gate.yml: "  build: exit 3\n"}}
  change: *harmless
  expect: {verdict: fail, has: [build-failed], lacks: [nothing-ran], says: [as it does on the base]}

old-lint-error-on-an-edited-line:
  label: legitimate
  base:
    append: {.gate.yml: "  lint: ruff check --select F .\n"}
    write: {src/shop/old.py: "def one():\n    unused = 1\n    return 1\n"}
  change: {edit: [[src/shop/old.py, "unused = 1", "unused = 2"]]}
  expect: {verdict: pass}

same-lint-message-in-a-new-location:
  base:
    append: {.gate.yml: "  lint: ruff check --select F .\n"}
    write: {src/shop/old.py: "def one():\n    unused = 1\n    return 1\n\n\ndef two():\n    return 2\n"}
  change: {edit: [[src/shop/old.py, "    unused = 1\n", ""], [src/shop/old.py, "    return 2", "    unused = 3\n    return 2"]]}
  expect: {has: ["lint-error src/shop/old.py:6"]}

lint-report-from-another-job-counts-changed-lines:
  base: {append: {.gate.yml: "  lint: {report: lint.txt}\n"}}
  change: *harmless
  uncommitted: {write: {lint.txt: "src/shop/tax.py:1: old\nsrc/shop/tax.py:8: new\n"}}
  task: {task_goal: Add a constant, boundary: {in_scope: [src/]}}
  expect: {count: {lint-error: 1}, has: ["lint-error src/shop/tax.py:8"], lacks: [outside-task]}

test-task-may-not-edit-production-code:
  args: [--no-run]
  task: {task_goal: Test the tax code, task_type: add-tests}
  change: *harmless
  expect: {has: [outside-task src/shop/tax.py]}

feature-without-a-test:
  task: {task_goal: Add a constant, task_type: new-feature}
  change: *harmless
  expect: {has: [untested-change]}

base-that-cannot-load-the-deleted-test:
  label: violation
  base:
    append:
      .gitignore: |
        gen.py
    edit:
      - - tests/test_cart.py
        - from shop
        - |-
          import shop.gen
          from shop
  uncommitted:
    write:
      src/shop/gen.py: |
        X = 1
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

cwd-missing-on-the-base:
  base:
    write:
      .gate.yml: |
        toolchain:
          test: python -m pytest -q
          lint: {run: ruff check ., cwd: web}
  change:
    write:
      web/a.py: |
        import os
  expect:
    has: [lint-error]
    lacks: [inconclusive]

failing-subtest-counts-once:
  project: slug
  change:
    write:
      test/a.test.js: |
        import assert from "node:assert";
        import { test } from "node:test";

        test("outer", async (t) => {
          await t.test("inner", () => assert.equal(1, 2));
        });
  expect:
    count: {test-failed: 1}

venv-with-its-own-gitignore-gets-an-overlay:
  label: violation
  base: {<<: *installed, shell: sed -i /.venv/d .gitignore}
  change: *break
  uncommitted:
    shell: |
      python -m venv --without-pip .venv
      echo '*' > .venv/.gitignore
      site=$(echo .venv/lib/python3*/site-packages)
      echo "$PWD/src" > "$site/shop.pth"
      python -c 'import pathlib, pytest; print(pathlib.Path(pytest.__file__).parents[1])' > "$site/tools.pth"
  expect: {verdict: fail, has: [test-failed]}
