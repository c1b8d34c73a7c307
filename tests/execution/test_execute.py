import pytest

from tests.support.running import get_outcomes, needs, run_command


def create_junit_report(name):
    return f'<testsuite name="s"><testcase name="{name}"/></testsuite>'


def test_shards_are_merged_from_inside_and_outside_the_repository(project):
    project.start({"web/.keep": ""}).write(
        {f"web/out/{n}/r.xml": create_junit_report(n) for n in "ab"}
    )
    (project.temp_directory / "c.xml").write_text(create_junit_report("c"))
    run = run_command(
        project,
        cwd="web",
        report=("out/**/*.xml", "out/a/r.xml", f"{project.temp_directory}/*.xml"),
    )
    assert get_outcomes(run) == {"s::a": "passed", "s::b": "passed", "s::c": "passed"}
    incomplete = run_command(project, report=("web/out/{a,b,c}/r.xml",))
    assert incomplete.error == "the report `web/out/c/r.xml` is missing"


def test_stale_report_is_ignored(project):
    project.start().write({"old.xml": create_junit_report("old")})
    stale = run_command(project, "true", report=("*.xml",))
    assert (stale.tests, stale.error) == (
        None,
        "the report `*.xml` is stale: this run did not write it",
    )
    fresh = run_command(
        project, f"echo '{create_junit_report('new')}' > new.xml", report=("*.xml",)
    )
    assert (get_outcomes(fresh), fresh.error) == ({"s::new": "passed"}, None)


def test_tracked_file_or_symlink_is_never_a_report(project):
    (project.temp_directory / "r.xml").write_text(create_junit_report("a"))
    project.start({"kept.xml": create_junit_report("a")}).run_shell(
        "ln -s kept.xml in.xml; ln -s ../r.xml out.xml"
    )
    for name in ("kept.xml", "in.xml"):
        assert "is a file of the repository" in run_command(project, report=(name,)).error
    assert run_command(project, report=("out.xml",)).error == "the report `out.xml` is missing"


def test_report_without_tests_is_an_error(project):
    project.start().write({"r.xml": "<testsuites/>"})
    assert run_command(project, report=("r.xml",)).error == "no test ran"


def test_report_cannot_hide_a_recorded_failure(project):
    project.start({"test_a.py": "def test_a(): assert 0"})
    run = run_command(
        project, f"pytest || echo '{create_junit_report('a')}' > r.xml", report=("r.xml",)
    )
    assert get_outcomes(run) == {"test_a.py::test_a": "failed", "s::a": "passed"}


def test_coverage_is_required_only_after_success(project):
    project.start()
    assert (
        run_command(project, "true", coverage=("c.xml",)).error == "the report `c.xml` is missing"
    )
    assert run_command(project, "false", coverage=("c.xml",)).error is None


@pytest.mark.parametrize(
    ("script", "tool"),
    [
        ("absent-tool --all", "absent-tool"),
        ("env A=1 absent-tool", "absent-tool"),
        (".venv/bin/python -m pytest", ".venv/bin/python"),
        ("python -m absent_module", "absent_module"),
        pytest.param("make", "absent-tool", marks=needs("make")),
        pytest.param("npm test", "absent-tool", marks=needs("npm")),
        pytest.param("cargo absent", "absent", marks=needs("cargo")),
        ("./deleted.sh", None),
        ("echo 'sh: 1: git: not found'; exit 1", None),
        ("absent-tool || python -c 'import absent_module'", None),
    ],
)
def test_detects_missing_tool(project, script, tool):
    package = '{"scripts": {"test": "absent-tool"}}'
    project.start({"Makefile": "all:\n\tabsent-tool\n", "package.json": package})
    assert run_command(project, script).missing_tool == tool


@pytest.mark.parametrize(
    ("script", "is_partial"),
    [
        ("false && true", True),
        ("false && false", True),
        ("false\ntrue", True),
        ("cd . && false  2>&1 | cat # why\n", False),
        ("true && true", False),
        ("for name in a b; do false; done", True),
        ("sh more.sh", True),
        ("sh last.sh", False),
        pytest.param("make more", True, marks=needs("make")),
        pytest.param("make last", False, marks=needs("make")),
        pytest.param("make after", True, marks=needs("make")),
    ],
)
def test_a_failure_that_keeps_later_steps_from_running_is_partial(project, script, is_partial):
    failing = "python -m unittest -q absent"
    project.start(
        {
            "more.sh": f"set -e\n{failing}\n{failing}\n",
            "last.sh": f"set -e\ncd .\n{failing}\n",
            "Makefile": "more:\n\tfalse\n\ttrue\nlast:\n\ttrue\n\tfalse\n\nafter: last\n\ttrue\n",
        }
    )
    assert run_command(project, script).is_partial == is_partial
