import pytest

from tests.support.running import get_outcomes, get_summaries, needs, run_command
from tests.support.tools import find_debian_path

pytestmark = needs("ruby")

SPEC = """\
RSpec.shared_examples("a number") { it("is shared") {} }
RSpec.describe "sums" do
  context("of two") { it("wrong") { expect(250).to eq(350) } }
  it("right") { expect([ENV["SCOREGATE_HOOK_CONFIG"], defined?(JSON)]).to eq([nil, nil]) }
  xit("skipped") {}
  it("pending") { pending "no printer"; raise }
  it { expect(Integer("\\xff\\"")).to eq(1) }
  it_behaves_like "a number"
end
"""
TESTS = """\
require "minitest/autorun"
class SumsTest < Minitest::Test
  def test_wrong = assert_equal(350, 250)
  def test_right = assert_nil(ENV["SCOREGATE_HOOK_CONFIG"])
  def test_skipped = skip("no printer")
end
describe("sums") { describe("of two") { it("adds") { raise "overflow" } } }
"""
REPLACING_PLUGIN = """\
def Minitest.plugin_quiet_init(_options)
  reporter.reporters.select! { |other| other.is_a?(Minitest::SummaryReporter) }
  puts "custom plugin"
end
"""


def test_rspec_reports_every_outcome_and_keeps_the_formatter(project, rspec):
    project.start({"spec/a_spec.rb": SPEC, ".rspec": "--format documentation --out log.txt"})
    run = run_command(project, "rspec")
    one_liner = 'it { expect(Integer("\\xff\\"")).to eq(1) }'
    assert {name.partition("sums::")[2]: value for name, value in get_outcomes(run).items()} == {
        "of two::wrong": "failed",
        "right": "passed",
        "skipped": "skipped",
        "pending": "skipped",
        one_liner: "failed",
        "behaves like a number::is shared": "passed",
    }
    assert get_summaries(run)["spec/a_spec.rb::sums::of two::wrong"] == "expected: 350, got: 250"
    assert (run.error, run.is_partial, run.exit_code) == (None, False, 1)
    assert "6 examples" in (project.root / "log.txt").read_text()


def test_rspec_selects_files_and_detects_fail_fast(project, rspec):
    project.start({"spec/a_spec.rb": SPEC, "spec/b_spec.rb": 'describe("b") { it("b") {} }'})
    run = run_command(project, "rspec", suites=["spec/b_spec.rb", "spec/deleted_spec.rb"])
    assert (get_outcomes(run), run.exit_code) == ({"spec/b_spec.rb::b::b": "passed"}, 0)
    assert run_command(project, "rspec --fail-fast").is_partial


@pytest.mark.parametrize(
    ("source", "summaries", "error"),
    [
        (
            "describe(Absent) {}",
            {"spec/a_spec.rb": "NameError: uninitialized constant Absent"},
            None,
        ),
        (
            'describe("a") { after(:context) { raise "leak" }; it("a") {} }',
            {".::`after(:context)` hook": "RuntimeError: leak"},
            None,
        ),
        (
            'describe("a") { it("a") { exit }; it("b") { raise } }',
            {},
            "rspec ended before its tests did, in `spec/a_spec.rb::a::a`",
        ),
    ],
    ids=["load-error", "hook-error", "exit"],
)
def test_rspec_reports_errors_outside_examples(project, rspec, source, summaries, error):
    run = run_command(project.start({"spec/a_spec.rb": source}), "rspec")
    assert (get_summaries(run), run.error) == (summaries, error)


@pytest.mark.parametrize("version", [5, 6])
def test_minitest_reports_every_outcome_next_to_other_plugins(project, version):
    script = "ruby -Ilib -rminitest -e 'Minitest.load :quiet; load ARGV.pop' test/a_test.rb"
    if version == 5:
        gems = find_debian_path("share/rubygems-integration/all", "ruby")
        dependency = project.run_shell("ruby -e 'print Gem.default_dir'") + "/gems/mutex_m-*/lib"
        script = f"GEM_HOME={gems} GEM_PATH={gems} ruby -Ilib -I {dependency} test/a_test.rb"
    project.start({"test/a_test.rb": TESTS, "lib/minitest/quiet_plugin.rb": REPLACING_PLUGIN})
    run = run_command(project, script)
    assert get_outcomes(run) == {
        "test/a_test.rb::SumsTest::test_wrong": "failed",
        "test/a_test.rb::SumsTest::test_right": "passed",
        "test/a_test.rb::SumsTest::test_skipped": "skipped",
        "test/a_test.rb::sums::of two::adds": "failed",
    }
    summary = get_summaries(run)["test/a_test.rb::SumsTest::test_wrong"]
    assert summary == "Expected: 350, Actual: 250"
    assert (run.error, run.is_partial, run.exit_code) == (None, False, 1)
    assert "custom plugin" in run.output


def test_minitest_reports_a_file_that_does_not_load(project):
    project.start({"test/a_test.rb": 'require "minitest/autorun"\nAbsent.new\n'})
    run = run_command(project, "ruby test/a_test.rb")
    assert get_summaries(run) == {"test/a_test.rb": "NameError: uninitialized constant Absent"}
    assert run.is_partial
