# Each case has `files`, the `steps` of a workflow, and the `expected` toolchain.
# If that has a `setup`, detection runs as in the container.
workflow-arguments-replace-the-default:
  files: {pyproject.toml: "[tool.mypy]\n[tool.ruff]\n", src/a.py: ""}
  steps: [python -m mypy --strict app, black --check .]
  expected: ["typecheck: mypy --strict app", "lint: black --check .", "lint: ruff check ."]

workflow-installs-are-repeated-with-their-pins:
  files: {requirements.txt: "", ci/tools.txt: ""}
  steps:
    - pip install -U pip tox "mypy==1.8.0" types-requests -r ci/tools.txt -r absent.txt
    - mypy .
  expected:
    - "setup: python -m pip install -r requirements.txt types-requests && python -m pip install
      -r ci/tools.txt && python -m pip install mypy==1.8.0"
    - "typecheck: mypy ."

wrappers-pipes-and-report-options-are-removed:
  files: {setup.py: ""}
  steps:
    - coverage run -p -m pytest -q --cov app --junitxml=out.xml --basetemp=$RUNNER_TEMP 2>&1 | tee log
  expected: ["test: python -m pytest -q"]

coverage-threshold-is-kept:
  files: {setup.py: ""}
  steps: [pytest --cov=app --cov-fail-under=90]
  expected: ["test: python -m pytest --cov=app --cov-fail-under=90"]

commands-that-cannot-fail-the-job-are-ignored:
  files: {setup.py: ""}
  steps:
    - mypy . || true
    - {run: pylint app, continue-on-error: true}
    - {run: pyright, if: "runner.os == 'Windows'"}
    - flake8 --exit-zero
    - black .
    - ruff check --fix .
    - mypy $(git ls-files)
    - "if [ -n \"$X\" ]; then\n  isort --check .\nfi\n(cd a && pylint b)\npytest || exit 1"
  expected: ["test: python -m pytest"]

matrix-variables-and-directories-are-resolved:
  files:
    services/api/manage.py: ""
    .github/workflows/ci.yml: |
      on: pull_request
      env: {FORCE_COLOR: 1, TARGET: shop}
      jobs:
        windows: {runs-on: windows-latest, steps: [{run: pytest}]}
        test:
          runs-on: ${{ matrix.os }}
          strategy: {matrix: {os: [macos-latest, ubuntu-latest], db: [postgres, sqlite]}}
          defaults: {run: {working-directory: services/api}}
          steps:
            - run: ./manage.py test $TARGET
              env: {DB: "${{ matrix.db }}", KEY: "${{ secrets.KEY }}"}
  expected: ["test: DB=sqlite python manage.py test shop (in services/api)"]

other-jobs-add-only-other-test-directories:
  files:
    setup.py: ""
    tests/unit/test_a.py: ""
    tests/api/test_b.py: ""
    .github/workflows/ci.yml: |
      on: pull_request
      jobs:
        a: {steps: [{run: pytest tests/unit}]}
        b: {steps: [{run: pytest -v tests/unit/test_a.py}]}
        c: {steps: [{run: pytest tests/api}]}
  expected: ["test: python -m pytest tests/unit", "test: python -m pytest tests/api"]

job-for-all-tests-is-kept-after-a-narrower-one:
  files:
    setup.py: ""
    tests/unit/test_a.py: ""
    tests/api/test_b.py: ""
    .github/workflows/ci.yml: |
      on: pull_request
      jobs:
        a: {steps: [{run: pytest tests/unit}]}
        b: {steps: [{run: pytest}]}
  expected: ["test: python -m pytest tests/unit", "test: python -m pytest"]

job-for-all-tests-is-dropped-if-it-adds-none:
  files:
    setup.py: ""
    tests/test_a.py: ""
    web/a.test.js: ""
    .github/workflows/ci.yml: |
      on: pull_request
      jobs:
        a: {steps: [{run: pytest tests}]}
        b: {steps: [{run: pytest}]}
  expected: ["test: python -m pytest tests"]

workflows-that-check-no-change-are-ignored:
  files:
    go.mod: ""
    .github/workflows/broken.yml: "on: ["
    .github/workflows/weekly.yml: "on: schedule\njobs: {a: {steps: [{run: go vet ./...}]}}"
    .github/workflows/release.yml: "on: push\njobs: {a: {steps: [{run: go vet ./...}]}}"
    .github/workflows/agent.lock.yml: "on: push\njobs: {a: {steps: [{run: go vet ./...}]}}"
  expected: ["test: go test ./..."]

shell-script-is-followed:
  files:
    setup.py: ""
    scripts/lint: "#!/bin/sh\nexport FILES=\"app tests\"\nmypy $FILES \"$@\"\nscripts/lint\ntwine upload dist/*\n"
  steps: [poetry run scripts/lint]
  expected: ["typecheck: mypy app tests"]

tox-factors-and-substitutions:
  files:
    pyproject.toml: "[project]\noptional-dependencies = {crypto = [], plain = []}\n[tool.mypy]\n"
    tox.ini: |
      [tox]
      envlist = py3{9-12}-tests, pypy3-tests, py312-typing, docs
      [testenv]
      extras = tests: crypto
      deps =
          py39: old==1
          !py39: new
      setenv = MODE = {env:MODE:fast}
      commands = tests: pytest {posargs:-q}
      [testenv:py3{11,12}-typing]
      deps = mypy==1.9
      commands =
          mypy {toxinidir}/example.py
          - pylint app
      [testenv:docs]
      commands = flake8 docs
  expected:
    - "setup: python -m pip install -e '.[crypto]' pytest new && python -m pip install mypy==1.9"
    - "typecheck: MODE=fast mypy ./example.py"
    - "test: MODE=fast python -m pytest -q"

tox-in-pyproject-with-uv:
  files:
    uv.lock: 'name = "pytest"'
    pyproject.toml: |
      [dependency-groups]
      tests = ["pytest"]
      [tool.tox.env_run_base]
      dependency_groups = ["tests"]
      deps = ["pytest-mock"]
      commands = [["pytest", "--basetemp={env_tmp_dir}", {replace = "posargs", default = ["-q"]}]]
  expected:
    - "setup: (command -v uv || python -m pip install uv) && uv sync --frozen --inexact --group tests"
    - "setup: uv run --frozen uv pip install pytest-mock"
    - "test: uv run --frozen python -m pytest -q"

nox-default-sessions:
  files:
    setup.cfg: ""
    noxfile.py: |
      import nox
      PATHS = ["app", "tests"]
      @nox.session
      def types(session):
          session.install("mypy==1.7")
          session.run("mypy", *PATHS, *session.posargs)
      @nox.session(default=False)
      def slow(session):
          session.run("pylint", "app")
  expected: ["setup: python -m pip install mypy==1.7", "typecheck: mypy app tests"]

pre-commit-versions-and-file-filters:
  files:
    setup.cfg: ""
    app/a.py: ""
    lib/b.py: ""
    lib/vendored/c.py: ""
    .pre-commit-config.yaml: |
      repos:
        - repo: https://example.invalid/ruff
          rev: v0.15.8
          hooks: [{id: ruff-check, args: [--fix, --select, E]}, {id: ruff-format, exclude: vendored/}]
        - repo: https://example.invalid/black
          rev: 24.1.0
          hooks: [{id: black, stages: [manual]}]
        - repo: local
          hooks: [{id: types, entry: uv run mypy app, pass_filenames: false}, {id: a, entry: ./deploy}]
  expected:
    - "setup: python -m pip install mypy && python -m pip install ruff==0.15.8"
    - "typecheck: mypy app"
    - "lint: ruff check --force-exclude --select E ."
    - "lint: ruff format --check --force-exclude app lib/b.py"

makefile-variables-and-prerequisites:
  files:
    go.mod: ""
    Makefile: "GO ?= go\nPKGS = ./...\ncheck: vet\n\t@$(GO) test -race -coverprofile=c.out $(ARGS) $(PKGS)\nvet:\n\t$(GO) vet $(PKGS)\n\t-golangci-lint run\n"
  expected: ["lint: go vet ./...", "test: go test -race ./..."]

makefile-does-not-add-to-a-stage-of-the-workflow:
  files: {setup.py: "", Makefile: "lint:\n\tpylint app\n"}
  steps: [ruff check .]
  expected: ["lint: ruff check ."]

make-target-that-deploys-is-not-taken:
  files: {Makefile: "test: upload\n\t./run\nupload:\n\t./deploy.sh\nlint:\n\t./style\n"}
  expected: ["lint: make lint"]

actions-and-gofmt:
  files: {go.mod: ""}
  steps:
    - {uses: golangci/golangci-lint-action@v8, with: {args: --timeout 5m}}
    - test -z "$(gofmt -s -l .)"
    - go test -bench . ./...
  expected:
    - "lint: golangci-lint run --timeout 5m"
    - "lint: gofmt -l -s . | (! grep .)"
    - "test: go test ./..."

ruff-that-fixes-and-fails-is-a-check:
  files: {setup.py: ""}
  steps: [ruff check --fix --exit-non-zero-on-fix ., ruff format --exit-non-zero-on-format app]
  expected: ["lint: ruff check .", "lint: ruff format --check app"]

cargo-commands:
  files: {Cargo.toml: "[package]"}
  steps:
    - cargo test --target wasm32-wasip1
    - cargo +nightly test --all-targets
    - cargo +stable test --verbose --all-features
    - cargo fmt --all -- --check
    - cargo publish
  expected: ["lint: cargo fmt --all -- --check", "test: cargo test --all-features"]

maven-call-that-deploys-is-not-taken:
  files: {pom.xml: ""}
  steps: [mvn -B verify deploy, mvn -B -Pfast clean test]
  expected: ["test: mvn -B -Pfast clean test"]

package-script-of-known-steps-is-split:
  files:
    pnpm-lock.yaml: ""
    package.json: '{"scripts": {"lint": "eslint . && prettier -c src", "test": "pnpm lint && vitest run"}}'
  expected:
    - "lint: pnpm exec eslint ."
    - "lint: pnpm exec prettier -c src"
    - "test: pnpm exec vitest run"

package-script-with-an-unknown-step-runs-whole:
  files: {package.json: '{"scripts": {"pretest": "node seed.js", "test": "jest"}}'}
  steps: [npm test -- --ci]
  expected: ["test: npm test -- --ci"]

package-script-that-publishes-is-not-taken:
  files:
    package.json: '{"scripts": {"test": "node seed.js && jest", "posttest": "npm publish",
      "lint": "node style.js && npm run deploy", "deploy": "node ship.js"}}'
  expected: ["test: node_modules/.bin/jest"]

build-is-taken-if-a-test-imports-its-output:
  files:
    bun.lock: ""
    package.json: '{"main": "dist/a.js", "scripts": {"build": "tsup", "test": "bun test"}}'
    test/a.test.js: import a from "../dist/a.js";
  steps: [bun run build, bun run test, bun publish]
  expected: ["setup: bun install --frozen-lockfile", "build: bun run build", "test: bun run test"]

build-is-not-taken-if-tests-import-the-source:
  files:
    package.json: '{"main": "dist/a.js", "scripts": {"build": "tsup", "test": "vitest"}}'
    test/a.test.js: import a from "../src/a.js";
  steps: [npx prisma generate, npm run build, npm test]
  expected: ["build: node_modules/.bin/prisma generate", "test: npm test"]

build-that-deploys-is-not-taken:
  files:
    package.json: '{"scripts": {"build": "tsup && wrangler deploy", "test": "vitest"}}'
    test/a.test.js: import a from "../dist/a.js";
  steps: [npm run build, npm test]
  expected: ["test: npm test"]

matrix-of-tasks-gives-each-task:
  files:
    package.json: '{"scripts": {"style": "biome lint", "format": "biome format"}}'
    .github/workflows/ci.yml: |
      on: pull_request
      jobs:
        check:
          strategy: {matrix: {task: [format, style]}}
          steps: [{run: "npm run ${{ matrix.task }}"}]
  expected: ["lint: npm run format", "lint: npm run style"]

workspace-member-is-installed-from-the-root:
  files:
    pnpm-lock.yaml: ""
    pnpm-workspace.yaml: "packages: [apps/*]"
    package.json: '{"scripts": {"test": "pnpm --filter ./apps/site test"}}'
    apps/site/package.json: '{"scripts": {"test": "playwright test"}}'
    apps/api/package.json: '{"scripts": {"test": "vitest"}}'
    apps/api/a.test.js: ""
  steps: [pnpm -C apps/api test]
  expected: ["setup: pnpm install --frozen-lockfile", "test: pnpm test (in apps/api)"]

application-without-a-package-installs-only-its-dependencies:
  files:
    pyproject.toml: "[project]\nname = 'web-shop'\ndependencies = ['flask>=3']\n[tool.pytest]\n"
    requirements.txt: ""
    api/__init__.py: ""
  expected: ["setup: python -m pip install -r requirements.txt pytest", "test: python -m pytest"]

composer-script:
  files: {composer.json: '{"scripts": {"ci": ["@unit"], "unit": "phpunit --testsuite a --log-junit x"}}'}
  steps: [composer run ci]
  expected: ["test: vendor/bin/phpunit --testsuite a"]

bundler-commands:
  files: {Gemfile: ""}
  steps: [bundle exec rubocop --parallel -f github, bundle exec rspec --tag fast, bundle exec rake release]
  expected: ["lint: bundle exec rubocop --parallel", "test: bundle exec rspec --tag fast"]

workflow-job-of-another-repository-is-ignored:
  files: {pyproject.toml: "[project]\n", tests/test_a.py: ""}
  steps:
    - {uses: actions/checkout@v7, with: {path: library}}
    - {uses: actions/checkout@v7, with: {repository: other/application}}
    - pytest tests --deselect tests/test_other.py
  expected: ["test: python -m unittest discover -s tests"]
