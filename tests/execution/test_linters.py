import json

import pytest

from gate.execution import linters
from gate.model.policy import Command
from gate.model.runs import RunPurpose, RunRequest, Workspace
from gate.pipeline import REGISTRY
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import RunContext
from gate.support.process import ProcessResult
from tests.support.memory import MemoryTree
from tests.support.project import summarize_findings
from tests.support.running import get_locations, needs, run_command

SOURCE_WITH_ERRORS = "import os\nx  = 1\n"


@pytest.fixture
def ruff_project(project):
    files = {"app/a.py": SOURCE_WITH_ERRORS, "ruff.toml": 'fix = true\nlint.select = ["F"]\n'}
    return project.start(files | {"Makefile": "lint:\n\truff check --fix .\n"})


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("ruff check .", "1 F401"),
        ("python -m ruff check --fix --output-format=full", "1 F401"),
        ("ruff check --output-format=github", "1 F401"),
        ("ruff format app", "2 unformatted"),
        ("flake8 --select F", "1 F401"),
        pytest.param("make lint", "1 F401", marks=needs("make")),
    ],
)
def test_parses_diagnostics_and_fixes_nothing(ruff_project, script, code):
    run = run_command(ruff_project, script, "lint")
    assert (get_locations(run), run.error, run.is_partial) == ([f"app/a.py:{code}"], None, False)
    assert (ruff_project.root / "app/a.py").read_text() == SOURCE_WITH_ERRORS


def test_paths_are_relative_to_the_repository_root(ruff_project):
    assert get_locations(run_command(ruff_project, "ruff check", "lint", cwd="app")) == [
        "app/a.py:1 F401"
    ]
    assert get_locations(run_command(ruff_project, "cd app && ruff check", "lint")) == [
        "app/a.py:1 F401"
    ]


def test_clean_run_has_empty_diagnostics_and_crash_has_none(ruff_project):
    assert run_command(ruff_project, "ruff check --select E9", "lint").diagnostics == ()
    ruff_project.write({"ruff.toml": "nonsense"})
    crashed = run_command(ruff_project, "ruff check", "lint")
    assert (crashed.diagnostics, crashed.error) == (None, "the tool crashed (`ruff failed`)")


def test_mypy_errors_count_and_its_notes_do_not(project):
    project.start({"a.py": "x: int = ''\nreveal_type(x)\n"})
    run = run_command(project, "mypy --pretty --show-column-numbers a.py", "typecheck")
    assert get_locations(run) == ["a.py:1 assignment"]
    assert run.diagnostics[0].message.startswith("Incompatible types in assignment")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "uv run ruff check --fix . && x --fix",
            "uv run ruff check --no-fix --no-fix-only . && x --fix",
        ),
        ("ruff check --fixable F", "ruff check --no-fix --no-fix-only --fixable F"),
        (".venv/bin/black src", ".venv/bin/black --check --diff src"),
        ("isort --check-only .", "isort --check --diff ."),
        ("cargo fmt -- -l", "cargo fmt --check --"),
        ("cargo fmt --all -- --check", "cargo fmt --check --all --"),
        ("npx biome check --write .", "npx biome check ."),
        ("bundle exec rubocop -A lib", "bundle exec rubocop lib"),
        (
            "golangci-lint run --fix ./...",
            "golangci-lint run --max-issues-per-linter=0 --max-same-issues=0 ./...",
        ),
        ("pip install black isort", "pip install black isort"),
        ("flake8 src/black tests", "flake8 src/black tests"),
    ],
)
def test_disables_autofix_in_the_script(script, expected, tmp_path):
    context = RunContext(script, None, tmp_path, {})
    request = RunRequest(Command("lint", script), None, RunPurpose.HEAD)
    linters.prepare_run(context, request, REGISTRY)
    assert context.script == expected


@pytest.mark.parametrize(
    "script",
    [
        "sh -ec 'f=format; python -m ruff $f --check'",
        "ruff format --output-format concise",
        "ruff format --diff",
    ],
)
def test_gets_every_line_that_ruff_would_format(project, script):
    project.start({"a.py": "a  = 1\n" + "b = 2\n" * 9 + "c  = 3\n"})
    (diagnostic,) = run_command(project, script, "lint").diagnostics
    assert (diagnostic.unformatted_lines, diagnostic.is_diff_truncated) == ((1, 11), False)


def test_diff_of_lint_fixes_is_not_a_formatter_complaint(ruff_project):
    assert run_command(ruff_project, "ruff check --diff", "lint").diagnostics is None


HUNK = "@@ -1,3 +1,3 @@\n a\n-b\n+c\n d\n"
ISORT_ERROR = "ERROR: a.py Imports are incorrectly sorted and/or formatted.\n"
RUFF_HEADER = "unformatted: File would be reformatted\n --> a.py:1:1\n"
BIOME_DIFF = """a.py format ━━━

  × Formatter would have printed the following content:
\x20\x20
     1    │ - a
        1 │ + b
     2  2 │   c
        3 │ + d
     3  4 │   e
"""


@pytest.mark.parametrize(
    ("output", "formatter", "lines", "is_truncated"),
    [
        ("would reformat a.py", "black", (), False),
        (f"--- a.py\t1\n+++ a.py\t2\n{HUNK}would reformat a.py", "black", (2,), False),
        (f"--- a.py\t1\n+++ a.py\t2\n{HUNK}", "black", (2,), False),
        ("Would reformat: a.py", "ruff format", (), False),
        (f"--- a.py\n+++ a.py\n{HUNK}\nWould reformat: a.py", "ruff format", (2,), False),
        ("a.py:2:1: unformatted: File would be reformatted", "ruff format", (2,), True),
        (
            f"{RUFF_HEADER}  - a\n1 + b\n2 + c\n  - d\n9 | e\n  - f",
            "ruff format",
            (1, 2, 10),
            False,
        ),
        (f"{RUFF_HEADER}999999999 + a", "ruff format", (999_999_999,), False),
        pytest.param(
            f"{RUFF_HEADER}  - a\n{' ' * 500_000}-b",
            "ruff format",
            (1,),
            False,
            id="long indentation",
        ),
        (ISORT_ERROR, "isort", (), False),
        (f"{ISORT_ERROR}--- a.py:before\t1\n+++ a.py:after\t2\n{HUNK}", "isort", (2,), False),
        ("a.py:2:1: File is not properly formatted (gofmt)", "golangci-lint fmt", (2,), True),
        ("Incorrect newline style in a.py", "rustfmt", (), False),
        ("[warn] a.py\n[warn] Code style issues found.", "prettier --write", (), False),
        (BIOME_DIFF, "biome format --write", (1, 3), False),
        (f"{BIOME_DIFF}  651 more lines truncated", "biome format --write", (1, 3), True),
        (
            "::error title=format,file=a.py,line=1::Formatter would have printed the following",
            "biome format --write",
            (),
            True,
        ),
    ],
)
def test_parses_the_lines_that_a_formatter_lists(output, formatter, lines, is_truncated, tmp_path):
    paths = PathResolver(Workspace(tmp_path), MemoryTree({"a.py": ""}))
    context = RunContext("lint", paths, tmp_path, {})
    request = RunRequest(Command("lint", "lint"), None, RunPurpose.HEAD)
    process = ProcessResult(exit_code=1, output=output, seconds=0)
    (entry,) = linters.parse_results(context, request, process, REGISTRY).diagnostics
    assert (entry.path, entry.formatter) == ("a.py", formatter)
    assert (entry.unformatted_lines, entry.is_diff_truncated) == (lines, is_truncated)


def test_long_unterminated_header_of_a_gofmt_diff_has_no_diagnostic(tmp_path):
    context = RunContext("lint", PathResolver(Workspace(tmp_path), MemoryTree({})), tmp_path, {})
    diff = f"diff a b\n--- a\n+++ {'b' * 1_000_000}"
    (tmp_path / "gofmt-1.log").write_text(json.dumps([".", diff]))
    request = RunRequest(Command("lint", "lint"), None, RunPurpose.HEAD)
    process = ProcessResult(exit_code=1, output="", seconds=0)
    assert linters.parse_results(context, request, process, REGISTRY).diagnostics is None


def test_added_lines_that_a_formatter_report_omits_need_review(project):
    project.start({"a b.py": "a  = 1\n", ".gitignore": "lint.sarif"})
    project.commit(append={"a b.py": "b  = 2\n"})
    lint = {"run": "ruff format --output-format sarif > lint.sarif", "report": "lint.sarif"}
    result = project.check(policy={"toolchain": {"lint": lint}})
    (finding,) = (f for f in result["findings"] if f["rule"] in ("inconclusive", "lint-error"))
    assert (finding["rule"], finding["level"], finding["line"]) == ("inconclusive", "review", 2)
    assert "Run `ruff format 'a b.py'`" in finding["remedy"]


@pytest.mark.parametrize("other_commands", [{}, {"test": "true"}], ids=["alone", "concurrent"])
@pytest.mark.parametrize(("line", "expected"), [("B = 2 ", ["lint-error a.py:3"]), ("B = 2", [])])
def test_fix_of_an_unknown_linter_counts_on_added_lines(project, other_commands, line, expected):
    project.start({"a.py": "A = 1 \n\n"}).commit({"a.py": f"A = 1 \n\n{line}\n"})
    result = project.check(policy={"toolchain": {"lint": "sed -i 's/ $//' a.py", **other_commands}})
    assert summarize_findings(result, "lint-error") == expected


# The output has the format of pre-commit 4.
FAILED_HOOK = "printf '{0}.....Failed\\n- hook id: {0}\\n- {1}\\n\\n{2}\\n'\n"
FIXER = "sed -i 's/ $//' a.py a.md\n" + FAILED_HOOK.format(
    "black", "files were modified by this hook", "reformatted a.py"
)
LINTER = FAILED_HOOK.format("flake8", "exit code: 1", "a.py:1:1: F401 unused import")
CHECKER = f"grep -q bad a.md && {FAILED_HOOK.format('check-md', 'exit code: 1', 'Bad a.py')}"


@pytest.mark.parametrize(
    ("hooks", "appended", "expected"),
    [
        (FIXER, {"a.py": "B = 2\n"}, []),
        (FIXER, {"a.py": "B = 2 \n", "a.md": "b \n"}, ["lint-error a.md:2", "lint-error a.py:3"]),
        (LINTER + CHECKER, {"a.md": "bad\n"}, ["lint-error"]),
        (LINTER + CHECKER.replace("bad", "a"), {"a.md": "bad\n"}, ["inconclusive"]),
    ],
    ids=["old unformatted line", "new unformatted lines", "new failure", "unparsed old failure"],
)
def test_each_pre_commit_hook_is_compared(project, hooks, appended, expected):
    project.start({"a.py": "A = 1 \n\n", "a.md": "a\n", "hooks.sh": f"{hooks}exit 1\n"})
    project.commit(append=appended)
    result = project.check(policy={"toolchain": {"lint": "cat hooks.sh | sh"}})
    findings = summarize_findings(result, "lint-error") + summarize_findings(result, "inconclusive")
    assert findings == expected
