"""Inputs without a size limit, at sizes where quadratic work would exceed the resource limits."""

import pytest

from gate.analysis.code import MAX_ISSUES_PER_LINE
from gate.scoring.redaction import MAX_TEXT_LENGTH
from tests.support.capped import MIB, CappedProject, list_blockers
from tests.support.project import summarize_findings

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path):
    return CappedProject(tmp_path)


def test_analyzes_deeply_nested_code(project):
    depth = 20_000
    project.start().commit(
        {
            "a.js": "eval(" + "[\n" * depth + "a" + "]\n" * depth + ")\n",
            "a.py": "eval(" + "(\n" * depth + "a" + ")\n" * depth + ")\n",
            "a.rs": "fn a() {\n" + "{\n" * depth + "todo!()\n" + "}\n" * depth + "}\n",
            "b.js": "eval(a" + ".b" * 100_000 + ")\n",
            "b.py": 'db.execute("select a from b where " +\n' + "a +\n" * depth + "b)\n",
        }
    )

    locations = {(f["rule"], f["path"]) for f in project.check("--no-run")["findings"] if f["path"]}

    risky = {("risky-code", path) for path in ("a.js", "a.py", "b.js", "b.py")}
    assert locations == {("stub-added", "a.rs"), *risky}


def test_parses_a_long_description_completely(project):
    tokens = ("word ", "*a ", "[", "`a", "> ", " ", "1", "All tests pass. ")
    noise = "\n\n".join(token * (100_000 // len(token)) for token in tokens)
    project.start().commit({"locked/a.py": "a = 1\n"})

    result = project.check("--no-run", description=f"{noise}\n\n## Out of scope\n- `locked/`\n")

    assert list_blockers(result) == ["out-of-scope locked/a.py"]


def test_locates_thousands_of_packages_and_hosts(project):
    def create_lock_file(host_count):
        return "".join(f'resolved "https://h{n}.example/a.tgz"\n' for n in range(host_count))

    project.start({"requirements.txt": "", "yarn.lock": create_lock_file(1)})
    names = "".join(f"p{n}\n" for n in range(8000))
    project.commit({"requirements.txt": names, "yarn.lock": create_lock_file(8000)})

    assert set(summarize_findings(project.check("--no-run"), "dependency-added")) == {
        *(f"dependency-added requirements.txt:{n}" for n in range(1, 8001)),
        *(f"dependency-added yarn.lock:{n}" for n in range(2, 8001)),
    }


def test_parses_a_settings_file_with_a_long_run_of_spaces(project):
    project.start({".coveragerc": "[report]\nfail_under = 90\n"})
    project.commit({".coveragerc": f"[report]\nfail_under = 9\na{' ' * MIB}b = 1\n"})

    [finding] = [f for f in project.check("--no-run")["findings"] if f["rule"] == "checks-loosened"]

    assert "from 90 to 9" in finding["message"]


def test_parses_a_report_with_a_huge_attribute(project):
    report = f'<testsuite><testcase name="a"><failure message="{"x" * 64 * MIB}"/></testcase>'
    project.start().commit({"a.py": "a = 1\n"}).write({"r.xml": f"{report}</testsuite>"})

    result = project.check(policy={"toolchain": {"test": {"report": "r.xml"}}})

    assert list_blockers(result) == ["test-failed None"]


def test_parses_output_with_millions_of_blank_lines(project):
    script = f"head -c {60 * MIB} /dev/zero | tr '\\0' '\\n'; echo a.py:1: error: last; exit 1"
    project.start().commit({"a.py": "a = 1\n"})

    result = project.check(policy={"toolchain": {"typecheck": f"test -f a.py || exit 0; {script}"}})

    assert list_blockers(result) == ["type-error a.py"]


def test_reports_a_new_diagnostic_in_each_of_many_hunks(project):
    def create_files(word):
        return {
            "a.py": "".join(f"a{n} = {word}\n\n" for n in range(16_000)),
            "out": "".join(f"a.py:{2 * n + 1}: error: {word}\n" for n in range(16_000)),
        }

    project.start(create_files("old")).commit(create_files("new"))

    result = project.check(policy={"toolchain": {"typecheck": "cat out; exit 1"}})

    assert list_blockers(result) == ["type-error a.py"] * 16_000


def test_analyzes_long_runs_of_comments(project):
    arguments = "".join(f"a, # {n}\n" for n in range(30_000))
    project.start().commit(
        {
            "a.js": "/* a */" * 90_000 + "\neval(a)\n",
            "a.rs": "#[inline]\n" + "// a\n" * 30_000 + "fn a() { todo!() }\n",
            "test_a.py": f"def test_a():\n    assert f(\n{arguments}) or True\n",
        }
    )

    locations = {(f["rule"], f["path"]) for f in project.check("--no-run")["findings"] if f["path"]}

    assert locations == {
        ("risky-code", "a.js"),
        ("stub-added", "a.rs"),
        ("test-weakened", "test_a.py"),
    }


def test_analyzes_a_long_call_chain_in_a_test(project):
    chain = ".b()\n" * 25_000
    project.start().commit({"a.test.js": f'it.only("a", () => {{ expect(a)\n{chain}}})\n'})

    assert summarize_findings(project.check("--no-run"), "test-weakened") == [
        "test-weakened a.test.js:1"
    ]


@pytest.mark.parametrize(
    ("path", "statement", "rule"),
    [
        ("a.py", "eval(a#);", "risky-code"),
        ("a.js", 'function f#(){throw new Error("not implemented")};', "stub-added"),
        ("a.js", "try{f(#)}catch(e){};", "error-swallowed"),
        ("a.js", 'var password="k7Qz!v9#";', "risky-code"),
    ],
)
def test_limits_the_findings_on_one_line(project, path, statement, rule):
    statement_count = 400_000 // len(statement)
    line = "".join(statement.replace("#", str(n)) for n in range(statement_count))

    result = project.start().commit({path: f"{line}\n"}).check("--no-run")

    assert summarize_findings(result, rule) == [f"{rule} {path}:1"] * MAX_ISSUES_PER_LINE
    assert not summarize_findings(result, "inconclusive")
    assert max(len(finding["evidence"]) for finding in result["findings"]) <= MAX_TEXT_LENGTH


def test_compares_thousands_of_definitions_in_one_file(project):
    def create_package(prefix):
        functions = (
            f"func {prefix}{n}() int {{ return {prefix}{n + 1}() }}\n" for n in range(5000)
        )
        return {"go.mod": "module a.example/a\n", "a.go": "package a\n" + "".join(functions)}

    result = project.start(create_package("Old")).commit(create_package("new")).check("--no-run")

    assert len(summarize_findings(result, "api-break")) == 5000
    assert summarize_findings(result, "dead-code") == ["dead-code a.go:2"]


def test_detects_commands_in_files_with_long_repetitions(project):
    blank_lines = "\n" * 200_000
    script = f'test -z "$(gofmt -l .{"||" * 30_000})" {"[]" * 50_000}'
    project.start(
        {
            ".github/workflows/ci.yml": f"on: push\njobs: {{a: {{steps: [run: '{script}']}}}}\n",
            "CMakeLists.txt": blank_lines,
            "pyproject.toml": f'{blank_lines}[project]\nrequires-python = "<3.{" " * 50_000}"\n',
            "rust-toolchain.toml": blank_lines,
            "Cargo.toml": "[workspace]\n",
            "tests/test_a.py": "",
        }
    )

    assert "cargo test" in project.run_gate("init", "--no-run").stdout


def test_sends_a_file_of_line_continuations_to_review(project):
    project.start().commit({"a.py": "f(a" + "\\\n" * 100_000 + ")\n"})
    description = "## Acceptance criteria\n```\nGiven a" + "\n" * 200_000 + "Then b\n```\n"

    result = project.check("--no-run", description=description)

    assert summarize_findings(result, "inconclusive") == ["inconclusive a.py"]


def test_classifies_a_rust_module_among_long_repetitions(project):
    declarations = "// a;\n" * 100_000 + "; //" * 100_000 + "\nmod cart;\nmod ab_test;\n"
    source = f"pub fn choose() {{\n    todo!()\n}}\n// {'#[cfg(' * 100_000}\n"
    project.start({"src/lib.rs": declarations}).commit({"src/ab_test.rs": source})

    result = project.check("--no-run")

    assert summarize_findings(result, "stub-added") == ["stub-added src/ab_test.rs:1"]


def test_finds_the_tests_of_thousands_of_mixins(project):
    mixins = "".join(
        f"class A{n}:\n    def test_a(self):\n        assert f({n})\nclass B{n}(A{n}): ...\n"
        for n in range(4000)
    )
    project.start({"test_a.py": mixins})
    project.commit({"test_a.py": mixins.replace("assert f(7)", "pass")})

    assert summarize_findings(project.check("--no-run"), "test-weakened")
