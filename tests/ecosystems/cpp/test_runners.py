from tests.support.running import get_outcomes, get_summaries, needs, run_command

pytestmark = needs("ctest")

BUILD_FILE = """cmake_minimum_required(VERSION 3.21)
project(shop NONE)
enable_testing()
add_test(NAME wrong COMMAND sh -c "echo got 250; false")
add_test(NAME right COMMAND sh -c "! printenv SCOREGATE_HOOK_CONFIG")
add_test(NAME unbuilt COMMAND ./absent)
add_test(NAME skipped COMMAND false)
set_tests_properties(skipped PROPERTIES SKIP_RETURN_CODE 1)
"""


def test_reports_every_outcome(project):
    project.start({"CMakeLists.txt": BUILD_FILE}).run_shell("cmake -B build")
    run = run_command(project, "ctest --test-dir build")
    assert get_outcomes(run) == {
        "CMakeLists.txt::wrong": "failed",
        "CMakeLists.txt::right": "passed",
        "CMakeLists.txt::unbuilt": "failed",
        "CMakeLists.txt::skipped": "skipped",
    }
    assert (get_summaries(run)["CMakeLists.txt::wrong"], run.is_partial) == ("got 250", False)
    assert run_command(project, "ctest --test-dir build --stop-on-failure").is_partial
    assert run_command(project, "ctest --test-dir build -N").tests is None


def test_reports_a_file_that_does_not_compile(project):
    build_file = BUILD_FILE.replace("NONE)", "C)\nadd_executable(shop main.c)")
    project.start({"CMakeLists.txt": build_file, "main.c": "int main() { return absent; }"})
    run = run_command(project, "cmake -B build && cmake --build build && ctest --test-dir build")
    assert (get_outcomes(run), run.is_partial) == ({"main.c": "failed"}, True)


def test_an_invocation_that_fails_without_a_report_makes_the_run_partial(project):
    project.start({"CMakeLists.txt": BUILD_FILE}).run_shell("cmake -B build")
    run = run_command(project, "ctest --test-dir build || ctest --test-dir absent")
    assert (len(run.failures), run.is_partial) == (2, True)
