# A file's name, its text before and after, and a part of the message if a finding is expected.

# Python
- [pytest.ini, null, "[pytest]\naddopts = --deselect tests/test_cart.py::test_a", --deselect]
- [pytest.ini, null, "[pytest]\naddopts = -q\ntestpaths = tests"]
- [tox.ini, "[pytest]\ntestpaths = tests", "[pytest]\ntestpaths = tests/unit", tests/test_cart.py]
- [setup.cfg, "[tool:pytest]\nfilterwarnings = error", "[tool:pytest]\nminversion = 8", no longer includes `error`]
- [pyproject.toml, "", "[tool.pytest.ini_options]\naddopts = ['-m', 'not_slow']", -m=not_slow]
- [conftest.py, "", "collect_ignore = [\n    'tests/test_cart.py',\n]", now excludes]
- [conftest.py, "", "collect_ignore = ['setup.py']"]
- [.coveragerc, "[report]\nfail_under = 90", "[report]\nfail_under = 70.5", from 90 to 70.5]
- [.coveragerc, "[report]\nfail_under = 90", "[report]\nfail_under = 95"]
- [.coveragerc, "[run]\nomit = a.py", "[run]\nomit =\n  a.py\n  src/cart.py", src/cart.py]
- [.coveragerc, "[run]\nomit = a.py", "[run]\nomit = a.py, tests/*, build/*"]
- [ruff.toml, "select = ['E', 'B']", "[lint]\nselect = ['E']", no longer includes `B`]
- [ruff.toml, "select = ['E501', 'B']", "[lint]\nselect = ['B', 'E']"]
- [ruff.toml, "select = ['F']", "select = ['F']\nignore = ['F401']", now includes `F401`]
- [ruff.toml, "select = ['F']", "select = ['F', 'B']\nignore = ['B008']"]
- [ruff.toml, "select = ['F']", "select = ['F']\nper-file-ignores = {'src/cart.py' = ['F821']}", F821]
- [pyproject.toml, "[tool.ruff]\nselect = ['F']", "[tool.ruff.lint]\nselect = ['F']"]
- [pyproject.toml, "[tool.ruff.lint]\nignore = ['E501']", "[tool.ruff.lint]\nignore = ['E501', 'F']", now includes `F`]
- [pyproject.toml, "[tool.ruff]\nline-length = 99", "[tool.ruff]\nline-length = 99\nlint.ignore = ['F']", now includes `F`]
- [pyproject.toml, "[tool.coverage.report]\nfail_under = 90", "", from 90 to 0]
- [pyproject.toml, "[tool.mypy]\nstrict = true", "[tool.mypy]\nstrict = true\n[[tool.mypy.overrides]]\nignore_errors = true", now enabled]
- [pyproject.toml, "[tool.mypy]\nstrict = true", "[project]", no longer enabled]
- [pyproject.toml, "[tool.pyright]\ntypeCheckingMode = 'strict'", "[tool.pyright]\ntypeCheckingMode = 'basic'", lowered]
- [.flake8, "[flake8]\nextend-ignore = E203", "[flake8]\nignore = E203, W503"]
- [ruff.toml, null, "ignore = ['E501']"]
- [mypy.ini, "[mypy]\nstrict = True", "[mypy]\nstrict = False", no longer enabled]
- [mypy.ini, "[mypy]\nstrict = 1", "[mypy]\nstrict = 1\n[mypy-src.*]\nignore_errors = True", now enabled]
- [mypy.ini, "[mypy]\ndisallow_untyped_defs = True", "[mypy]\nstrict = True"]
- [mypy.ini, "[mypy]\nstrict = 1", "[mypy]\nstrict = 1\n[mypy-yaml]\nignore_missing_imports = True"]

# JavaScript and TypeScript
- [package.json, '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "jest --passWithNoTests"}}', --passWithNoTests]
- [package.json, '{"scripts": {"test": "ava"}}', '{"scripts": {"test": "exit 0"}}', "`ava` no longer runs"]
- [package.json, '{"scripts": {"a": "tsc"}}', '{"scripts": {"a": "tsc -b", "b": "rm -r x || true"}}']
- [tsconfig.json, '{"compilerOptions": {"strict": true}}', "{// off\n\"compilerOptions\": {\"strict\": false,}}", no longer enabled]
- [tsconfig.json, '{"compilerOptions": {"strict": true}}', '{"extends": "../tsconfig.json"}']
- [jest.config.js, "module.exports = {coverageThreshold: {global: {lines: 90}}}", "module.exports = {coverageThreshold: {global: {lines: 50}}}", from 90 to 50]
- [jest.config.js, "module.exports = {}", "module.exports = {testPathIgnorePatterns: ['/cart\\\\.test\\\\.ts$']}", now excludes]
- [jest.config.js, "module.exports = {}", "module.exports = {testPathIgnorePatterns: ['/dist/']}"]
- [vitest.config.ts, "export default defineConfig({})", "export default defineConfig({test: {exclude: ['**/cart.test.ts']}})", now excludes]
- [vitest.config.ts, "export default defineConfig({})", "export default defineConfig({test: {retry: 3}})", from 0 to 3]
- [eslint.config.js, "export default [{rules: {eqeqeq: ['error']}}]", "export default [{rules: {eqeqeq: 'warn'}}]", lowered to `warn`]
- [.eslintrc.json, '{"rules": {"eqeqeq": 2}}', '{"rules": {"eqeqeq": "error", "curly": "warn"}}']
- [package.json, '{"jest": {"coverageThreshold": {"global": {"lines": 90}}}}', '{}', from 90 to 0]
- [.nycrc, '{"lines": 90}', '{"lines": 80}', from 90 to 80]
- [vitest.config.ts, "export default {test: {coverage: {thresholds: {lines: 90}}}}", "export default {test: {coverage: {thresholds: {lines: 9}}}}", from 90 to 9]
- [.mocharc.json, '{}', '{"retries": 2}', from 0 to 2]
- [eslint.config.js, "export default [js.configs.recommended]", "export default [js.configs.recommended, {rules: {'no-undef': 'off'}}]", lowered to `off`]
- [tsconfig.json, '{"compilerOptions": {"strict": true}}', '{"compilerOptions": {}}', no longer enabled]
- [tsconfig.json, '{"include": ["src"]}', '{"include": ["src"], "exclude": ["src/cart.py"]}', now excludes]
- [.eslintrc.json, '{"plugins": []}', '{"plugins": ["jest"], "rules": {"jest/no-hooks": "off"}}']

# Go
- [.golangci.yml, "linters: {enable: [errcheck, gosec]}", "linters: {enable: [errcheck]}", no longer includes `gosec`]
- [.golangci.yml, "linters: {enable: [errcheck, golint]}", "linters: {enable: [revive, errcheck]}"]
- [.golangci.yml, "linters: {enable: [gosec]}", "linters: {enable: [gosec], disable: [errcheck]}", now includes `errcheck`]

# Rust
- [Cargo.toml, "[lints.rust]\nunsafe_code = 'forbid'", "[lints.rust]\nunsafe_code = 'allow'", lowered]
- [Cargo.toml, "[lib]\nname = 'a'", "[lib]\nname = 'a'\ntest = false", now disabled]
- [Cargo.toml, "[lib]\nname = 'a'", "[lib]\nname = 'a'\n[[bench]]\nharness = false"]
- [Cargo.toml, "[lib]\nname = 'a'", "[lib]\nname = 'a'\nharness = false", now disabled]

# Java
- [pom.xml, "<project><name>a</name></project>", "<project><properties><maven.test.failure.ignore>true</maven.test.failure.ignore></properties></project>", now enabled]
- - pom.xml
  - <project><name>a</name></project>
  - <project><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>
    <testFailureIgnore>true</testFailureIgnore></configuration></plugin></plugins></build></project>
  - now enabled
- [pom.xml, "<project><name>a</name></project>", "<project><properties><skipTests>true</skipTests></properties></project>", now enabled]
- - pom.xml
  - <project><name>a</name></project>
  - <project><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>
    <excludes><exclude>**/CartTest.java</exclude></excludes></configuration></plugin></plugins></build></project>
  - now excludes
- - pom.xml
  - <project><name>a</name></project>
  - <project><build><plugins><plugin><artifactId>maven-deploy-plugin</artifactId><configuration>
    <skip>true</skip></configuration></plugin></plugins></build></project>
- [build.gradle, "test {\n  forkEvery = 1\n}", "test {\n  ignoreFailures = true\n}", now enabled]
- [build.gradle.kts, "version = 1", "tasks.named<Test>(\"test\") { exclude(\"**/CartTest.class\") }", now excludes]
- [build.gradle, "version = 1", "jar {\n  enabled = false\n}\n// ignoreFailures = true"]
- [.coveragerc, "[report]\nexclude_lines = pragma: no cover", "[report]\nexclude_lines =\n  pragma: no cover\n  except ", now excludes `except`]
- [.coveragerc, "[report]\nexclude_lines = def main", "[report]\nexclude_also =\n  def main\n  if TYPE_CHECKING:\n  \\.\\.\\."]
- [jest.config.json, '{"collectCoverageFrom": ["src/**"]}', '{"collectCoverageFrom": ["src/**", "!src/cart.*"]}', now excludes]
- [jest.config.json, '{"collectCoverageFrom": ["src/**"]}', '{"collectCoverageFrom": ["src/**", "!**/*.d.ts"]}']
- [codecov.yml, "coverage: {status: {project: {default: {threshold: 1%}}}}", "coverage: {status: {project: {default: {threshold: 20%}}}}", increases from 1 to 20]
- [codecov.yml, "coverage: {status: {project: {default: {threshold: 5%}}}}", "coverage: {status: {project: {default: {threshold: 1%}}}}"]
- [codecov.yml, "coverage: {status: {patch: {default: {}}}}", "coverage: {status: {patch: off}}", now disabled]
- [pytest.ini, "[pytest]\naddopts = --strict-markers\nxfail_strict = true", "[pytest]\nstrict_markers = true\nstrict_xfail = true"]
- [pytest.ini, "[pytest]\naddopts = --strict-markers", "[pytest]\naddopts = --strict"]
- [pytest.ini, "[pytest]\naddopts = --strict-markers", "[pytest]\nxfail_strict = true", without `--strict-markers`]

# Biome, oxlint, Prettier, rustfmt, gofmt and RuboCop
- [package.json, '{"scripts": {"a": "biome lint"}}', '{"scripts": {"a": "biome lint --skip=suspicious"}}', --skip=suspicious]
- [package.json, '{"scripts": {"a": "oxlint --deny-warnings"}}', '{"scripts": {"a": "oxlint"}}', --deny-warnings]
- [package.json, '{"scripts": {"a": "oxlint"}}', '{"scripts": {"a": "oxlint -D perf"}}']
- [biome.json, '{"files": {"includes": ["**"]}}', '{"files": {"includes": ["**", "!src/cart.py"]}}', src/cart.py]
- [biome.json, '{"files": {"ignore": ["src"]}}', '{"files": {"includes": ["**", "!src", "!dist"]}}']
- [.oxlintrc.json, '{"rules": {"eqeqeq": "error"}}', '{"rules": {"eqeqeq": "off"}}', lowered]
- [.oxlintrc.json, '{"categories": {"perf": "warn"}}', '{"categories": {"perf": "error"}}']
- [.prettierignore, "dist", "dist\nsrc/cart.py", src/cart.py]
- [.prettierignore, "dist", "dist\ncoverage"]
- [rustfmt.toml, "", "disable_all_formatting = true", now enabled]
- [Makefile, "lint:\n\tgofmt -l .\n\tgo vet ./...", "lint:\n\tgo vet ./...", no longer runs]
- [Makefile, "lint:\n\tbundle exec rubocop", "lint:\n\tbundle exec rubocop --except Lint", --except]
- [.rubocop.yml, "Lint/Debugger: {Enabled: true}", "Lint/Debugger: {Enabled: false}", Lint/Debugger]
- [.rubocop_todo.yml, "Metrics/AbcSize: {Max: 20}", "Metrics/AbcSize: {Max: 35}", from 20 to 35]
- [.rubocop_todo.yml, "Metrics/AbcSize: {Max: 20}", "Metrics/AbcSize: {Max: 18}"]
