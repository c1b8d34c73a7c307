"""Maven and Gradle, offline, with the libraries that Debian packages."""

import pytest

from tests.support.running import get_outcomes, get_summaries, run_command

FILE = "src/test/java/shop/CartTest.java"
TESTS = """package shop;
import org.junit.*;
public class CartTest {
    static String SEED = "execution.order.random.seed";
    // MethodOrderer.Random reads this seed.
    @Test public void right() {
        Assert.assertEquals("1729", System.getProperty("junit.jupiter." + SEED));
    }
    @Test public void wrong() { Assert.assertEquals(350, 250); }
    @Ignore @Test public void later() {}
}
"""


@pytest.fixture(params=["maven", "gradle"])
def script(request, project):
    command = request.getfixturevalue(request.param)
    project.start({FILE: TESTS})
    return command


@pytest.mark.slow
def test_results_are_named_by_source_file_and_never_stale(project, script):
    run = run_command(project, script)
    assert get_outcomes(run) == {
        f"{FILE}::right": "passed",
        f"{FILE}::wrong": "failed",
        f"{FILE}::later": "skipped",
    }
    assert get_summaries(run)[f"{FILE}::wrong"].endswith("expected:<350> but was:<250>")
    assert (run.error, run.is_partial) == (None, False)

    project.write({FILE: TESTS.replace("250", "absent")})
    broken = run_command(project, script)
    assert (get_summaries(broken), broken.is_partial) == ({FILE: "cannot find symbol"}, True)

    project.write({FILE: TESTS.replace("250", "350")})
    assert (
        get_outcomes(run_command(project, script))
        == get_outcomes(run_command(project, script))
        != {}
    )
