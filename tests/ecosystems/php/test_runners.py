import pytest

from tests.support.running import get_outcomes, get_summaries, run_command

PHPUNIT = "vendor/bin/phpunit"
FILE = "tests/SumsTest.php"
TESTS = """<?php
namespace Shop\\Tests;
class SumsTest extends \\PHPUnit\\Framework\\TestCase {
    public function testWrong() { $this->assertSame(350, 250); }
    public function testRight() { $this->assertFalse(getenv('SCOREGATE_HOOK_CONFIG')); }
    public function testSkipped() { $this->markTestSkipped(); }
    public function testRisky() {}
    public static function getCases() { return ['one' => [1], [2]]; }
    /** @dataProvider getCases */
    public function testCases($value) { $this->assertSame(1, $value); }
}
"""


@pytest.fixture
def shop(project, phpunit):
    return project.start({FILE: TESTS, ".gitignore": "vendor/\n"})


def test_reports_every_outcome(shop):
    run = run_command(shop, PHPUNIT)
    assert {
        name.removeprefix(f"{FILE}::SumsTest::"): o for name, o in get_outcomes(run).items()
    } == {
        "testWrong": "failed",
        "testRight": "passed",
        "testSkipped": "skipped",
        "testRisky": "passed",
        "testCases[one]": "passed",
        "testCases[#0]": "failed",
    }
    summary = get_summaries(run)[f"{FILE}::SumsTest::testWrong"]
    assert summary == "Failed asserting that 250 is identical to 350."
    assert (run.error, run.is_partial, run.exit_code) == (None, False, 1)
    assert run_command(shop, f"{PHPUNIT} --stop-on-failure").is_partial


def test_writes_the_reports_that_the_project_configures(shop):
    settings = '<phpunit><logging><junit outputFile="logs/a.xml"/></logging></phpunit>'
    shop.commit({"config/unit.xml": settings})
    script = (
        f"{PHPUNIT} --version; {PHPUNIT} -c config/unit.xml tests || {PHPUNIT} --log-junit=b.xml"
    )
    assert len(run_command(shop, script).tests) == 12
    for report in ("config/logs/a.xml", "b.xml"):
        assert "testWrong" in (shop.root / report).read_text()


def test_early_exit_is_an_error(shop):
    run = run_command(shop.commit(edit=[(FILE, "Risky() {", "Risky() { exit;")]), PHPUNIT)
    assert (run.exit_code, run.error) == (0, "phpunit ended before its tests did")
