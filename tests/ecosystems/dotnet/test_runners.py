import pytest

from tests.support.running import get_summaries, needs, run_command

pytestmark = [needs("dotnet"), pytest.mark.slow]

TESTS = """namespace Shop;
public class SumsTests {
    [Fact] public void Wrong() { Assert.Equal(350, 250); }
}
"""


def test_reports_failures_compile_errors_and_crashes(project, dotnet):
    project.start({"SumsTests.cs": TESTS})
    run = run_command(project, "dotnet test --logger 'trx;LogFileName=own.trx'")
    assert get_summaries(run) == {"Shop.SumsTests::Wrong": "expected 350, got 250"}
    assert (run.error, run.is_partial) == (None, False)
    assert (project.root / "TestResults/own.trx").exists()

    project.write({"SumsTests.cs": TESTS.replace("250", "absent")})
    run = run_command(project, "dotnet test --no-restore")
    summary = "CS0103: The name 'absent' does not exist in the current context"
    assert (get_summaries(run), run.is_partial) == ({"SumsTests.cs": summary}, True)

    project.write({"SumsTests.cs": TESTS.replace("Assert.Equal(350, 250)", "Environment.Exit(0)")})
    run = run_command(project, "dotnet test --no-restore")
    assert (run.error, run.is_partial) == ("the test host ended before its tests did", True)
