"""Waiving one finding, or losing one report, must not pass unchecked code."""

from gate.model.findings import Waiver
from gate.model.request import CheckRequest
from gate.pipeline import run_check
from tests.support.project import summarize_findings

BROKEN_BUILD = "toolchain:\n  build: exit 3\n  test: exit 1\n"


def test_a_waived_build_failure_reports_that_no_test_ran(project):
    project.start({".gate.yml": BROKEN_BUILD}).commit({"a.py": "A = 1\n"})
    (blocker,) = project.check()["findings"]
    waivers = [Waiver(blocker["fingerprint"], "maintainer", "the base fails too")]
    result = run_check(
        CheckRequest(directory=project.root, base="main", load_waivers=lambda _: waivers)
    )
    assert (result["verdict"], summarize_findings(result)) == ("borderline", ["nothing-ran"])


def test_a_build_failure_that_only_warns_reports_that_no_test_ran(project):
    project.start({".gate.yml": BROKEN_BUILD + "rules: {build-failed: warn}\n"})
    result = project.commit({"a.py": "A = 1\n"}).check()
    assert (result["verdict"], summarize_findings(result)) == (
        "borderline",
        ["nothing-ran", "build-failed"],
    )


def test_a_report_for_another_tree_is_inconclusive(project):
    project.start({".gate.yml": "toolchain:\n  test: ['true', {report: junit.xml}]\n"})
    project.commit({"a.py": "A = 1\n"}).write({"a.py": "A = 2\n"})
    result = project.check("--head", "pr")
    assert (result["verdict"], summarize_findings(result)) == ("fail", ["inconclusive"])


def test_sends_a_file_that_would_crash_the_parser_to_review(project):
    delimiter = "A" * 256
    files = {"a.rb": f"a = <<{delimiter}\n", "b.rb": f"b = <<~'{delimiter}'\n"}
    lines = "a = 1\n" * 50
    files |= {"c.rb": f'c = <<"\n{lines}', "d.rb": f'd <<"\n{lines}"\n'}
    # Each of these makes the scanner's state one byte larger than its buffer.
    files["e.rb"] = f"f({f'<<{delimiter[:200]}, ' * 4}<<{delimiter[:203]})\n"
    files["f.rb"] = f"f({'<<A, ' * 203}<<ABCD)\n"
    files["g.rb"] = '"#{' * 200 + f"<<{delimiter[:19]}" + '}"' * 200 + "\n"
    files["h.py"] = "".join(f"{' ' * depth}if a:\n" for depth in range(511)) + f"{' ' * 511}'a'\n"
    closed_heredocs = "a = <<~SQL\n  b\nSQL\n" * 200
    project.start().commit({**files, "valid.rb": f"a = 'ééé', '<<' # <<`\n{closed_heredocs}"})

    findings = summarize_findings(project.check("--no-run"), "inconclusive")

    assert findings == [f"inconclusive {path}" for path in files]
