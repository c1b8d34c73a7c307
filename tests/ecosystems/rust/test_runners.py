import pytest

from tests.support.project import summarize_findings
from tests.support.running import get_locations, get_outcomes, get_summaries, needs, run_command

pytestmark = needs("cargo")

LIBRARY = """\
/// ```
/// assert_eq!(inner::one(), 1);
/// ```
pub fn one() -> i32 { return 1; }

#[test]
fn wrong() {
    println!("test fake ... ok");
    assert_eq!(one(), 2);
}

#[test]
#[ignore = "slow"]
fn later() {}
"""


@pytest.fixture
def workspace(project):
    return project.start(
        {
            "Cargo.toml": '[workspace]\nmembers = ["inner"]\nresolver = "2"\n',
            "inner/Cargo.toml": '[package]\nname = "inner"\nversion = "0.1.0"\nedition = "2021"\n',
            "inner/src/lib.rs": LIBRARY,
            "inner/tests/api.rs": "mod api { #[test] #[should_panic] fn right() { panic!() } }",
        }
    )


def test_every_target_runs_and_is_named_by_its_root_file(workspace):
    expected = {
        "inner/src/lib.rs::wrong": "failed",
        "inner/src/lib.rs::later": "skipped",
        "inner/tests/api.rs::api::right": "passed",
        "inner/src/lib.rs::doctest::one": "passed",
    }
    run = run_command(workspace, "cargo test -q --offline")
    assert (get_outcomes(run), run.error, run.is_partial) == (expected, None, False)
    assert get_summaries(run) == {
        "inner/src/lib.rs::wrong": "assertion `left == right` failed",
        "inner/src/lib.rs::later": "slow",
    }
    assert [(t.path, t.line) for t in run.tests if t.name == "wrong"] == [("inner/src/lib.rs", 9)]
    assert '"reason"' not in run.output
    verbose_run = run_command(workspace, "cargo test -v --offline -- --nocapture --test-threads 1")
    assert get_outcomes(verbose_run) == expected


def test_a_target_that_does_not_compile_is_one_failure(workspace):
    workspace.write({"inner/tests/api.rs": "#[test]\nfn right() { absent() }"})
    run = run_command(workspace, "cargo test --offline --test api")
    assert get_summaries(run) == {
        "inner/tests/api.rs": "error[E0425]: cannot find function `absent` in this scope"
    }
    assert run.is_partial


def test_early_exit_of_a_test_is_an_error(workspace):
    workspace.write({"inner/tests/api.rs": "#[test]\nfn right() { std::process::exit(0) }"})
    run = run_command(workspace, "cargo test --offline --test api")
    assert run.error == "the tests of `inner/tests/api.rs` ended before they were done"


def test_exit_before_any_result_on_both_sides_is_inconclusive(project):
    files = {
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "exits"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "#[test]\nfn exits() { std::process::exit(0) }\n",
        "test_other.py": "def test_other():\n    assert len([]) == 0\n",
    }
    project.start(files).commit({"cart.py": "ZERO = 0\n"})
    result = project.check(policy={"toolchain": {"test": ["cargo test --offline", "pytest"]}})
    assert (result["verdict"], summarize_findings(result)) == ("fail", ["inconclusive"])


@needs("cargo-clippy")
def test_clippy_reports_each_diagnostic_once_and_fixes_nothing(workspace):
    run = run_command(workspace, "cargo clippy --offline --all-targets --fix --allow-dirty", "lint")
    assert get_locations(run) == ["inner/src/lib.rs:4 clippy::needless_return"]
    assert (workspace.root / "inner/src/lib.rs").read_text() == LIBRARY
