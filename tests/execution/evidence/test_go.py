"""Coverage and mutation of Go, through `gate check`."""

import math

import pytest

from gate.ecosystems.go.test_runners import GoTestRunner
from gate.execution.evidence import timed_runner
from gate.hooks.go_tracing import conflicts_with_probes
from gate.model import runs
from gate.pipeline import REGISTRY
from gate.plugins.path_resolver import PathResolver
from tests.support.evidence import get_counts, get_gaps, list_findings
from tests.support.memory import MemoryTree
from tests.support.running import needs

pytestmark = needs("go")

COUPON = """\
package shop

import "errors"

func Apply(code string, amount int) (int, error) {
	if code == "HALF" {
		return amount / 2, nil
	} else if code == "" {
		return amount, nil
	}
	return 0, errors.New("unknown code")
}
"""
EXACT_CHECK = 'if got, _ := Apply("HALF", 100); got != 50 { t.Errorf("got %d", got) }'


def check_coupon(project, body, command="go test ./...", source=COUPON, imports=""):
    project.start({"go.mod": "module example.com/shop\n\ngo 1.15\n", ".gitignore": "*.out\n"})
    header = f'package shop\n\nimport ("testing"; {imports})\n'
    test = f"{header}\nfunc TestApply(t *testing.T) {{\n{body}\n}}\n"
    project.commit({"coupon.go": source, "coupon_test.go": test})
    return project.check(policy={"toolchain": {"test": command}})


def test_a_subtest_gives_evidence_and_an_unchecked_value_survives(project):
    body = f't.Run("half", func(t *testing.T) {{ {EXACT_CHECK} }})\nApply("", 1)'

    result = check_coupon(project, body)

    assert get_counts(result) == {"Apply": "4/5 run, 2/4 detected"}
    assert not list_findings(result, "ineffective-tests")
    diffs = [finding["evidence"] for finding in list_findings(result, "surviving-mutant")]
    assert any("+ return amount + 1, nil" in diff for diff in diffs)


def test_mutants_share_one_build_and_an_invalid_one_does_not_affect_the_others(project):
    source = COUPON.replace("return amount, nil", "return keep(amount)")
    source += "\nfunc keep(amount int) (int, error) {\n\treturn amount, nil\n}\n"
    log = project.temp_directory / "builds"
    body = f"""{EXACT_CHECK}
if got, _ := Apply("", 7); got != 7 {{ t.Error() }}
if _, err := Apply("?", 7); err == nil {{ t.Error() }}
file, _ := os.OpenFile("{log}", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0600)
source, _ := os.ReadFile("coupon.go")
file.WriteString(strconv.Quote(string(source)) + "\\n")"""

    result = check_coupon(project, body, source=source, imports='"os"; "strconv"')

    assert get_counts(result) == {"Apply": "5/5 run, 4/4 detected", "keep": "1/1 run, 1/1 detected"}
    assert len(set(log.read_text().splitlines())) == 2  # The other is the head's.


@pytest.mark.slow
def test_a_mutant_adds_no_allocation(project):
    source = """package shop

func Count(n int) int {
	var buffer [4]byte
	items := buffer[:n]
	return len(items)
}
"""
    body = "if testing.AllocsPerRun(5, func() { Count(2) }) != 0 { t.Error() }"

    result = check_coupon(project, body, source=source)

    assert get_counts(result) == {"Count": "2/2 run, 0/2 detected"}


@pytest.mark.slow
def test_a_test_that_fails_on_inactive_mutants_detects_no_other_mutant(project):
    old_test = """package shop
import ("os"; "strings"; "testing")
func TestOld(t *testing.T) {
	source, _ := os.ReadFile("coupon.go")
	if Half(0) < 0 || !strings.Contains(string(source), "\\treturn n * 2\\n") { t.Error() }
}
"""
    functions = "package shop\nfunc Half(n int) int {\n\treturn %s\n}\n"
    functions += "func Double(n int) int {\n\treturn %s\n}\n"
    files = {"go.mod": "module example.com/shop\n", "old_test.go": old_test}
    project.start(files | {"coupon.go": functions % ("0", "n + n")})
    test = 'package shop\nimport "testing"\n'
    test += "func TestNew(t *testing.T) { if Double(2) != 4 { t.Error() } }"
    project.commit({"coupon.go": functions % ("n / 2", "n * 2"), "new_test.go": test})

    result = project.check(policy={"toolchain": {"test": "go test ./..."}})

    assert get_counts(result)["Half"] == "1/1 run, 0/1 detected"


@pytest.mark.slow
def test_a_goroutine_is_attributed_to_the_running_test(project, monkeypatch):
    monkeypatch.delenv("GOMAXPROCS")
    source = "package shop\n\nfunc Send(results chan int) {\n\tresults <- 5\n\tclose(results)\n}\n"
    log = project.temp_directory / "other"
    body = f"""results := make(chan int)
go Send(results)
<-results
select {{ case <-results: case <-time.After(time.Second): t.Error() }}
}}

func TestOther(t *testing.T) {{
file, _ := os.OpenFile("{log}", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0600)
file.WriteString("run\\n")"""

    result = check_coupon(project, body, source=source, imports='"os"; "time"')

    assert get_counts(result) == {"Send": "2/2 run, 1/1 detected"}
    assert log.read_text() == "run\n"


@pytest.mark.slow
def test_a_test_without_assertions_is_ineffective(project):
    result = check_coupon(project, 'Apply("HALF", 100)')

    assert list_findings(result, "ineffective-tests")
    assert get_counts(result) == {"Apply": "2/5 run, 0/2 detected"}


@pytest.mark.parametrize(
    "loop",
    [
        "for n > 0 {\n\t\tn--\n\t}",
        "n -= 1\n\tfor n != 0 {\n\t}",
    ],
    ids=["inside", "before"],
)
def test_an_endless_loop_is_stopped_by_its_cpu_time(project, monkeypatch, loop):
    monkeypatch.setattr(timed_runner, "_TIMEOUT_MARGIN_SECONDS", math.inf)
    monkeypatch.setattr(timed_runner, "_CPU_LIMIT_FACTOR", 0)
    source = f"package shop\n\nfunc Drain(n int) {{\n\t{loop}\n}}\n"

    result = check_coupon(project, "Drain(1)", source=source)

    assert result["test_evidence"]["mutation_not_measured"] is None
    assert get_counts(result) == {"Drain": "2/2 run, 0/0 detected"}


def test_the_coverage_profile_of_the_project_has_no_probes(project):
    result = check_coupon(project, EXACT_CHECK, "go test -coverprofile cover.out ./...")

    assert get_counts(result) == {"Apply": "2/5 run, 2/2 detected"}
    assert "40.0%" in project.run_shell("go tool cover -func cover.out")


@pytest.mark.parametrize("constraint", ["windows", "ignore"])
def test_a_file_with_a_build_constraint_is_not_reported_as_untested(project, constraint):
    result = check_coupon(project, "", source=f"//go:build {constraint}\n\n{COUPON}")

    assert get_gaps(result) == ["a build constraint applies"]
    assert not list_findings(result, "untested-change")


def test_an_untyped_constant_is_mutated_and_output_may_precede_the_failure(project):
    source = "package shop\n\nfunc Apply() int64 {\n\treturn 5\n}\n"
    body = 'println("start")\nif Apply() != 5 { t.Error("not 5") }\n'

    result = check_coupon(project, body, source=source)

    assert get_counts(result) == {"Apply": "1/1 run, 1/1 detected"}
    assert not list_findings(result, "ineffective-tests")


@pytest.mark.parametrize(
    ("line", "message", "expected"),
    [
        (1, "start\npanic: index out of range", False),
        (1, "start\na_test.go:2: got 6\npanic: index out of range", True),
        (3, "got 6", True),
        (None, "output\na_test.go:2: got 6", True),
    ],
)
def test_a_log_line_is_not_a_failed_assertion(project, line, message, expected):
    files = {"a_test.go": 't.Log("start")\nif a { t.Error(b) }\nif a { t.Log(b); t.Fail() }\n'}
    project.write(files)
    paths = PathResolver(runs.Workspace(project.root), MemoryTree(files))
    failure = runs.TestResult(".", "TestA", "failed", message=message, path="a_test.go", line=line)

    assert GoTestRunner().is_assertion_failure(failure, paths, REGISTRY.roles) is expected


def test_the_race_detector_runs_without_probes():
    assert conflicts_with_probes(["-race", "./..."])
    assert not conflicts_with_probes(["-race=false", "./..."])


def test_a_labeled_statement_is_traced_and_mutated(project):
    source = """package shop

func Apply(rows [][]int) (count int) {
outer:
	for _, row := range rows {
		for range row {
			goto increment
		}
		continue outer
	increment:
		count++
	}
	return
}
"""
    body = "if Apply([][]int{{1}, {}}) != 1 { t.Error() }"

    assert get_counts(check_coupon(project, body, source=source)) == {
        "Apply": "5/5 run, 1/1 detected"
    }


def check_program(project, command, arguments):
    test = f"""package e2e

import ("os/exec"; "testing")

func TestGreets(t *testing.T) {{
	output, _ := exec.Command({arguments}).CombinedOutput()
	if string(output) != "hi" {{ t.Error() }}
}}
"""
    files = {"go.mod": "module example.com/shop\n\ngo 1.21\n", "e2e/e2e_test.go": test}
    main = 'package main\n\nfunc main() { greet() }\n\nfunc greet() {\n\tprint("hi")\n}\n'
    project.start({**files, ".gitignore": "bin\n", "main.go": main}).run_shell(command)
    project.commit({"main.go": main.replace('"hi"', '"h" + "i"')})
    return project.check(
        policy={"toolchain": {"test": command}, "test_evidence": {"mutation": False}}
    )


@pytest.mark.parametrize("is_in_project", [True, False])
def test_a_binary_that_was_built_before_the_tests_is_not_reported_as_untested(
    project, is_in_project
):
    binary = (project.root if is_in_project else project.temp_directory) / "bin/shop"

    result = check_program(project, f"go build -o {binary} && go test ./e2e", f'"{binary}"')

    assert get_gaps(result) == ["the tests may run a binary that was built before them"]


def test_a_cached_result_does_not_replace_a_test_that_builds_the_program(project):
    result = check_program(project, "go test ./e2e", '"go", "run", "example.com/shop"')

    assert get_counts(result) == {"greet": "1/1 run, 0/0 detected"}


@pytest.mark.slow
def test_mutant_is_active_in_a_child_process_and_the_binary_keeps_its_name(project):
    source = """package shop

func Double(n int, err error) (int, error) {
\treturn n * 2, err
}

func Increment(n int) int {
\treturn n + 1
}
"""
    body = """n, _ := Double(Increment(1), nil)
if os.Getenv("CHILD") != "" { os.Exit(n) }
command := exec.Command(os.Args[0])
command.Env = []string{"CHILD=1"}
command.Run()
if command.ProcessState.ExitCode() != 4 { t.Error() }
if filepath.Base(os.Args[0]) != "shop.test" { t.Error() }"""

    result = check_coupon(project, body, source=source, imports='"os"; "os/exec"; "path/filepath"')

    assert get_counts(result) == dict.fromkeys(("Double", "Increment"), "1/1 run, 1/1 detected")
