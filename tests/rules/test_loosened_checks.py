"""The `checks-loosened` rule. Each case in the YAML file is checked in a separate directory."""

import pytest
import yaml

from gate.model.facts.settings import LoosenedSetting, SettingKind
from gate.rules.loosened_checks import evaluate
from tests.support.memory import create_facts, list_findings
from tests.support.project import ROOT

CASES = yaml.safe_load((ROOT / "tests/rules/loosened_checks.yml").read_text("utf-8"))
CI = ".github/workflows/ci.yml"
SOURCES = ("src/cart.py", "tests/test_cart.py", "tests/unit/test_tax.py", "src/cart.test.ts")


def create_workflow(*steps, job="", on="pull_request"):
    step_list = ", ".join(step if step.startswith("{") else f"{{run: {step!r}}}" for step in steps)
    return f"on: {on}\njobs:\n  test: {{{job} steps: [{step_list}]}}\n"


def get_findings(project):
    findings = project.check("--no-run", policy={"toolchain": {}})["findings"]
    return [finding for finding in findings if finding["rule"] == "checks-loosened"]


def test_compares_settings_semantically(project):
    sources = (*SOURCES, "src/test/java/CartTest.java")
    project.start(
        {f"p{n}/{name}": "" for n in range(len(CASES)) for name in sources}
        | {f"p{n}/{case[0]}": case[1] for n, case in enumerate(CASES) if case[1] is not None}
    )
    project.commit({f"p{n}/{case[0]}": case[2] for n, case in enumerate(CASES)})

    messages = {finding["path"]: finding["message"] for finding in get_findings(project)}

    for number, (name, _, after, *expected) in enumerate(CASES):
        message = messages.get(f"p{number}/{name}")
        if expected:
            assert expected[0] in (message or ""), (name, after)
        else:
            assert message is None, (name, after)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (create_workflow("ruff check .", "pytest || echo failed"), "with `|| echo failed`"),
        (
            create_workflow("ruff check .", "{run: pytest, continue-on-error: true}"),
            "continue-on-error",
        ),
        (create_workflow("ruff check .", "{run: pytest, if: '${{ false }}'}"), "with `if: false`"),
        (create_workflow("ruff check .", "pytest", job="if: false,"), "with `if: false`"),
        (
            create_workflow("ruff check .", "pytest", on="workflow_dispatch"),
            "no `pull_request` trigger",
        ),
        (
            create_workflow("ruff check .", "{uses: a/retry@v3, with: {command: pytest}}"),
            "`a/retry`",
        ),
        (create_workflow("ruff check .", "uv run pytest -k 'not tax'"), "with `-k=not tax`"),
        (create_workflow("ruff check .", "pytest -q tests/unit"), "runs only `tests/unit`"),
        (create_workflow("ruff check .", "echo pytest"), "`pytest` no longer runs"),
        (create_workflow("pip install ruff", "pytest"), "`ruff` no longer runs"),
        (None, "no longer runs"),
        (create_workflow("ruff check .", "python -m pytest -q tests/", "rm -r out || true"), None),
        (
            create_workflow(
                "ruff check .", "pytest", "{run: pytest --pre, continue-on-error: true}"
            ),
            None,
        ),
        (create_workflow("flake8", "make test"), None),
        (create_workflow("tox"), None),
    ],
    ids=range(15),
)
def test_compares_workflow_steps(project, after, expected):
    project.start({CI: create_workflow("ruff check .", "pytest")}).commit({CI: after})

    messages = [finding["message"] for finding in get_findings(project)]

    assert expected in messages[0] if expected else messages == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("go test -race ./...", "go test ./...", "without `-race`"),
        ("go test ./...", "go test -skip TestTax ./...", "with `-skip=TestTax`"),
        ("go test ./...", "go test -run TestCart ./...", "with `-run=TestCart`"),
        ("cargo test --locked", "cargo test", "without `--locked`"),
        ("cargo clippy -- -D warnings", "cargo +beta clippy", "without `-Dwarnings`"),
        ("./mvnw verify", "mvn verify -DskipTests=true", "with `-DskipTests`"),
        ("./gradlew build", "./gradlew build -x test", "with `-x=test`"),
        ("npm test", "npm test -- -u", "with `-u`"),
        ("pytest --cov-fail-under=90", "pytest --cov-fail-under 60", "from 90 to 60"),
        ("pytest tests/unit\n\tpytest src", "pytest src/cart.py", "runs only"),
        ("go vet ./...", "-go vet ./...", "a leading `-`"),
        ("cargo test --all", "cargo test --workspace --locked", None),
        ("mvn install -DskipTests", "mvn install -Dmaven.test.skip", None),
    ],
)
def test_compares_command_options(project, before, after, expected):
    project.start({"Makefile": f"all:\n\t{before}\n", **dict.fromkeys(SOURCES, "")})
    project.commit({"Makefile": f"all:\n\t{after}\n"})

    actual = [
        (finding["line"], expected in finding["message"]) for finding in get_findings(project)
    ]

    assert set(actual) == ({(2, True)} if expected else set())


def test_ignores_checks_moved_to_another_file(project):
    project.start(
        {
            CI: create_workflow("mypy --strict", "pytest || true"),
            "setup.cfg": "[coverage:report]\nfail_under = 90\n",
        }
    )
    project.commit(
        {
            CI: create_workflow("pytest || true"),
            ".github/workflows/types.yml": create_workflow("mypy"),
            "setup.cfg": None,
            "pyproject.toml": "[tool.mypy]\nstrict = true\n[tool.coverage.report]\nfail_under = 90",
        }
    )

    assert get_findings(project) == []


@pytest.mark.parametrize(
    ("before", "after", "level"),
    [
        (create_workflow("pytest"), "jobs: [\n", "review"),
        (create_workflow("pytest"), create_workflow("pytest || true") + "#" * 2**21, "review"),
        ("jobs: [\n", "jobs: [[\n", "note"),
    ],
    ids=("broken", "padded", "unreadable before"),
)
def test_reports_unreadable_file(project, before, after, level):
    project.start({CI: before}).commit({CI: after})

    assert [(finding["level"], finding["path"]) for finding in get_findings(project)] == [
        (level, CI)
    ]


def test_reports_settings_of_deleted_file(project):
    strict = '{"compilerOptions": {"strict": true}}'
    files = {
        ".coveragerc": "[report]\nfail_under = 90\n",
        "tsconfig.build.json": strict,  # Each tsconfig is a separate project.
        "web/tsconfig.json": strict,  # No code remains in its directory.
    }
    project.start(files).commit(dict.fromkeys(files))

    assert [finding["message"] for finding in get_findings(project)] == [
        "The coverage setting `fail_under` decreases from 90 to 0."
    ]


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(90, []), (50, ["The coverage setting `fail_under` decreases from 90 to 50."])],
)
def test_compares_deleted_file_with_unchanged_fallback(project, threshold, expected):
    fallback = {"pyproject.toml": f"[tool.coverage.report]\nfail_under = {threshold}\n"}
    project.start(fallback | {".coveragerc": "[report]\nfail_under = 90\n"})
    project.commit({".coveragerc": None})

    assert [finding["message"] for finding in get_findings(project)] == expected


STRICT_TSCONFIG = '{"compilerOptions": {"strict": true}}'
RUFF_RULES = "lint.select = ['E', 'T20']\n"


@pytest.mark.parametrize(
    ("deleted", "parent_files", "expected"),
    [
        ({"src/ruff.toml": RUFF_RULES}, {}, ["no longer includes `E`, `T20`."]),
        (
            {"src/ruff.toml": RUFF_RULES},
            {"ruff.toml": "select = ['E']"},
            ["no longer includes `T20`."],
        ),
        ({"src/ruff.toml": RUFF_RULES}, {"ruff.toml": f"{RUFF_RULES}lint.ignore = ['E501']"}, []),
        ({"tsconfig.json": STRICT_TSCONFIG}, {}, ["is no longer enabled."]),
        ({"src/tsconfig.json": STRICT_TSCONFIG}, {"tsconfig.json": STRICT_TSCONFIG}, []),
        ({"tsconfig.build.json": STRICT_TSCONFIG}, {}, []),
    ],
)
def test_compares_deleted_file_with_inherited_settings(project, deleted, parent_files, expected):
    project.start(dict.fromkeys(SOURCES, "") | parent_files | deleted).commit(
        dict.fromkeys(deleted)
    )

    assert [f["message"].split("` ", 1)[1] for f in get_findings(project)] == expected


def test_ignores_deletion_of_overridden_file(project):
    dedicated = {".coveragerc": "[report]\nfail_under = 80\n"}
    project.start(dedicated | {"setup.cfg": "[coverage:report]\nfail_under = 90\n"})

    assert get_findings(project.commit({"setup.cfg": None})) == []


def test_ignores_change_of_file_format(project):
    old = {
        ".coveragerc": "[report]\nfail_under = 90\n",
        ".golangci.yml": "linters:\n  enable: [errcheck]\n",
        ".nycrc": '{"lines": 90}',
    }
    new = {
        ".coveragerc.toml": "[tool.coverage.report]\nfail_under = 90\n",
        ".golangci.json": '{"linters": {"enable": ["errcheck"]}}',
        ".nycrc.yml": "lines: 90\n",
    }
    project.start(old).commit(dict.fromkeys(old) | new)

    assert get_findings(project) == []


GITLAB = "test:\n  script:\n    - pytest\n"
POM = "<project><name>{}</name></project>"
TEMPLATE = "{{cookiecutter.name}}/pyproject.toml"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (".gitlab-ci.yml", GITLAB, GITLAB + "    - !reference [.setup, script]\n"),
        (".gitlab-ci.yml", GITLAB, "spec:\n  inputs: {}\n---\n" + GITLAB),
        ("pom.xml", POM.format("a"), POM.format("Jörg").encode("latin-1")),
        ("pom.xml", POM.format("a"), POM.format("S&oslash;ren &amp; Co")),
        ("Makefile", "test:\n\tpytest\n", "# Jörg\ntest:\n\tpytest\n".encode("latin-1")),
        (".eslintrc", '{"rules": {"eqeqeq": "error"}}', "rules:\n  eqeqeq: error\n"),
        (TEMPLATE, "[project]\n", "{% if cli %}\n[project]\n{% endif %}\n"),
    ],
)
def test_parses_tool_specific_syntax(project, path, before, after):
    project.start({path: before}).commit({path: after})

    assert get_findings(project) == []


def test_reports_bypass_next_to_custom_tag(project):
    loosened = "spec: {}\n---\n" + GITLAB.replace("pytest", "pytest || true\n    - !reference [a]")
    project.start({".gitlab-ci.yml": GITLAB}).commit({".gitlab-ci.yml": loosened})

    assert ["|| true" in finding["message"] for finding in get_findings(project)] == [True]


def test_reports_key_repeated_in_second_document(project):
    loosened = GITLAB.replace("pytest", "pytest || true")
    project.start({".gitlab-ci.yml": GITLAB}).commit({".gitlab-ci.yml": f"{loosened}---\n{GITLAB}"})

    assert [finding["level"] for finding in get_findings(project)] == ["review"]


def test_checks_workflow_with_braces_in_name(project):
    path = ".github/workflows/{{ci}}.yml"
    project.start({path: create_workflow("pytest")}).commit(
        {path: create_workflow("pytest || true")}
    )

    assert [finding["path"] for finding in get_findings(project)] == [path]


TEMPLATES = ".unit:\n  script: [pytest]\n.flags: {lenient: true, strict: false}\n"
REFERENCING_JOB = "test:\n  script:\n    - echo\n    - !reference [.unit, script]\n"


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        ("test:\n  script: [echo]\n", "no longer runs"),
        (REFERENCING_JOB + "  allow_failure: true\n", "allow_failure: true"),
        (
            REFERENCING_JOB + "  allow_failure: !reference [.flags, lenient]\n",
            "allow_failure: true",
        ),
        (REFERENCING_JOB + "  allow_failure: !reference [.included, a]\n", "[.included, a]"),
        ("test:\n  script: !custom [pytest || true]\n", "|| true"),
        ("test:\n  script: !reference [test, script]\n", "could not be read"),
    ],
)
def test_reports_bypass_in_tagged_value(project, job, expected):
    project.start({".gitlab-ci.yml": TEMPLATES + REFERENCING_JOB})
    project.commit({".gitlab-ci.yml": TEMPLATES + job})

    assert [expected in finding["message"] for finding in get_findings(project)] == [True]


@pytest.mark.parametrize(
    "job",
    [
        REFERENCING_JOB,
        REFERENCING_JOB + "  allow_failure: !reference [.flags, strict]\n",
        "test:\n  extends: .unit\n",
    ],
)
def test_ignores_check_moved_to_template(project, job):
    project.start({".gitlab-ci.yml": GITLAB}).commit({".gitlab-ci.yml": TEMPLATES + job})

    assert get_findings(project) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("sh -c 'cd src && pytest -q'", "sh -c 'cd src'", "was: pytest -q'"),
        ("go test -run 'A|B' ./...", "echo", "was: go test -run 'A"),
    ],
)
def test_splits_commands_at_quoted_separators(project, before, after, expected):
    project.start({"test.sh": before}).commit({"test.sh": after})

    assert [finding["evidence"] for finding in get_findings(project)] == [expected]


def test_findings_with_equal_keys_keep_their_released_order(project):
    project.start({"test.sh": "pytest --cov-fail-under=90 -Werror --strict-markers"})
    project.commit({"test.sh": "pytest --lf"})

    assert [finding["message"] for finding in get_findings(project)] == [
        "The coverage threshold decreases from 90 to 0.",
        "`pytest` now runs with `--lf`.",
        "`pytest` now runs without `--strict-markers`.",
        "`pytest` now runs without `-Werror`.",
    ]


def test_formats_setting_from_facts():
    key = "coverage.report.fail_under"
    setting = LoosenedSetting(
        SettingKind.MINIMUM, ".coveragerc", "coverage", key, "fail_under", ("90",), (), ("90", "0")
    )

    [finding] = evaluate(create_facts(loosened_checks=(setting,)))

    assert finding.message == "The coverage setting `fail_under` decreases from 90 to 0."
    assert finding.fingerprint_key == f"{key}\nwas: 90\nnow: not set"


def list_messages(before, after):
    return [finding.message for finding in list_findings("checks-loosened", before, after)]


def test_compares_a_command_only_with_the_one_that_it_replaces():
    before = create_workflow("pytest tests -m unit", "pytest tests -m slow -v", "pytest -x tests")
    after = create_workflow("pytest tests -m slow -v || true")

    assert list_messages({CI: before}, {CI: after}) == ["`pytest` now runs with `|| true`."]


def test_reports_a_threshold_that_merged_commands_lose():
    before = create_workflow("pytest --cov-fail-under=90", "pytest -q -x")

    messages = list_messages({CI: before}, {CI: create_workflow("pytest -q -x -v")})

    assert messages == ["The coverage threshold decreases from 90 to 0."]


@pytest.mark.parametrize(("is_deleted", "finding_count"), [(True, 0), (False, 1)])
def test_ignores_a_task_that_is_removed_with_its_script(is_deleted, finding_count):
    script = {"tools/test-protocol.ts": "run();"}
    before = script | {"package.json": '{"scripts": {"a": "npx tsx tools/test-protocol.ts"}}'}
    after = ({} if is_deleted else script) | {"package.json": "{}"}

    assert len(list_messages(before, after)) == finding_count


def test_ignores_the_exclusion_of_browser_tests_from_a_unit_test_runner():
    before = {"e2e/shop.spec.ts": "", "vitest.config.ts": "export default {test: {}}"}
    after = before | {"vitest.config.ts": "export default {test: {exclude: ['e2e/**']}}"}

    assert not list_messages(before, after)


def test_ignores_a_check_that_moves_to_a_task_runner():
    before, after = create_workflow("cargo test"), create_workflow("mise run backend:ci")

    assert not list_messages({CI: before}, {CI: after})
