import pytest

from gate.plugins.run_context import RANDOM_SEED
from tests.support.running import get_locations, get_outcomes, get_summaries, needs, run_command

pytestmark = needs("go")


def create_source(package, body, *imports):
    declarations = "".join(f'import "{name}"\n' for name in ("testing", *imports))
    return f"package {package}\n{declarations}{body}\n"


SUMS = """func TestSums(t *testing.T) {
    t.Run("two parts", func(t *testing.T) { t.Errorf("got %d", 250) })
    t.Run("later", func(t *testing.T) { t.Skip("no printer") })
}
func TestRight(t *testing.T) {}"""


@pytest.fixture
def module(project):
    return project.start(
        {
            "api/go.mod": "module example.com/api/v2\n\ngo 1.22\n",
            "api/root_test.go": create_source("api", "func TestRoot(t *testing.T) {}"),
            "api/sums/a_test.go": create_source("sums", SUMS),
            "api/broken/a_test.go": create_source(
                "broken", "func TestA(t *testing.T) { absent() }"
            ),
        }
    )


def test_reports_every_outcome_by_package_directory(module):
    run = run_command(module, "go test ./...", cwd="api")
    assert get_outcomes(run) == {
        "api::TestRoot": "passed",
        "api/broken": "failed",
        "api/sums::TestSums": "failed",
        "api/sums::TestSums::two_parts": "failed",
        "api/sums::TestSums::later": "skipped",
        "api/sums::TestRight": "passed",
    }
    assert get_summaries(run) == {
        "api/broken": "undefined: absent",
        "api/sums::TestSums": "a subtest failed, or the test gave no reason",
        "api/sums::TestSums::two_parts": "got 250",
        "api/sums::TestSums::later": "no printer",
    }
    assert ("api/sums/a_test.go", 4) in {(test.path, test.line) for test in run.tests}
    assert '"Action"' not in run.output


def test_selects_packages_and_reads_coverage(module):
    run = run_command(module, "cd api && go test ./...", suites=["api/root_test.go", "deleted"])
    assert (get_outcomes(run), run.exit_code) == ({"api::TestRoot": "passed"}, 0)
    assert run_command(module, "cd api && go test ./...", suites=["deleted"]).tests == ()
    module.commit({"api/sums/a.go": "package sums\nfunc One() int {\n\treturn 1\n}\n"})
    script = "go test -run Right -coverprofile=c.out ./sums"
    run = run_command(module, script, cwd="api", coverage=("c.out",))
    assert run.coverage["api/sums/a.go"][3] is False


def test_selects_single_tests(module):
    script, selected = "cd api && go test", ["api/sums::TestRight", "api::TestRoot"]
    run = run_command(module, f"{script} ./...", tests=selected)
    assert (get_outcomes(run), run.exit_code) == (dict.fromkeys(selected, "passed"), 0)
    run = run_command(module, f"{script} ./...", tests=["api/sums::TestSums::later"])
    assert {test.name.partition("::")[0] for test in run.tests} == {"TestSums"}
    assert run_command(module, f"{script} -run Absent ./...", tests=selected).tests == ()


@pytest.mark.parametrize("crash", ["os.Exit(1)", "panic(os.Args)"])
def test_crash_in_a_test_makes_the_run_partial(module, crash):
    body = f"func TestDies(t *testing.T) {{ {crash} }}\nfunc TestNever(t *testing.T) {{}}"
    module.commit({"api/root_test.go": create_source("api", body, "os")})
    run = run_command(module, "go test .", cwd="api")
    assert (get_outcomes(run), run.is_partial) == ({"api::TestDies": "failed"}, True)


def test_parses_vet_diagnostics(module):
    module.commit({"api/a.go": 'package api\nimport "fmt"\nfunc A() { fmt.Printf("%d", "") }\n'})
    assert get_locations(run_command(module, "go vet .", "lint", cwd="api")) == ["api/a.go:3 "]


def test_listing_is_not_a_test_run(module):
    run = run_command(module, "go test -list=Test ./sums", cwd="api")
    assert (run.tests, run.error) == (None, None)


def test_shuffle_gets_a_fixed_seed(module):
    run = run_command(module, "go test -v -shuffle=on .", cwd="api")
    assert f"-test.shuffle {RANDOM_SEED}\n" in run.output
