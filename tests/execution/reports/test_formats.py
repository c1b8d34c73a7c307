import json

import pytest

from gate.model.runs import Diagnostic
from tests.support.running import get_locations, get_outcomes, get_summaries, run_command

JAVA = "core/src/main/java/shop/Cart.java"
FILES = (
    "api/tests/test_cart.py", "api/shop/cart.py", "web/a.test.js", "web/src/a b.js",
    "core/src/test/java/shop/CartTest.java", JAVA, "app/src/main/java/shop/Cart.java",
    "go/sum/sum.go", "index.js",
)  # fmt: skip


@pytest.fixture
def read_report(project):
    project.start(dict.fromkeys(FILES, "") | {"go/go.mod": "module example.com/x/v2\n"})

    def read_report(content, stage="test", key="report", name="out", **settings):
        project.write({name: content})
        return run_command(project, None, stage, **{key: (str(project.root / name),)}, **settings)

    return read_report


def test_junit_tests_are_named_by_their_files(read_report):
    run = read_report(
        """<testsuites><testsuite name="all">
        <testcase classname="tests.test_cart.TestSums" name="test_a[1.5]">
          <failure message="assert 250 == 350">details</failure></testcase>
        <testcase classname="" name="tests.test_cart">
          <error message="collection failure">trace\nE   ImportError: x</error></testcase>
        <testcase classname="shop.CartTest$Empty" name="total"><flakyFailure/></testcase>
        <testcase classname="a.test.js" name="sums &gt; later"><skipped message="soon"/></testcase>
        <testcase classname="sums" name="adds" file="C:\\ci\\web\\a.test.js" line="3"/>
        <testcase classname="Elsewhere" name="off" status="disabled"/>
        <testsuite name="inner"><testcase classname="test" name="todo">
          <skipped type="todo"/><failure/></testcase></testsuite>
        </testsuite></testsuites>"""
    )
    assert get_outcomes(run) == {
        "api/tests/test_cart.py::TestSums::test_a[1.5]": "failed",
        "api/tests/test_cart.py": "failed",
        "core/src/test/java/shop/CartTest.java::Empty::total": "passed",
        "web/a.test.js::sums::later": "skipped",
        "web/a.test.js::sums::adds": "passed",
        "Elsewhere::off": "skipped",
        "all::inner::todo": "skipped",
    }
    assert list(get_summaries(run).values()) == [
        "assert 250 == 350",
        "ImportError: x",
        "soon",
        "todo",
    ]
    assert [test.name for test in run.tests if test.retried] == ["Empty::total"]


def test_junit_from_go_and_in_utf16(read_report):
    report = '<testsuite><testcase classname="example.com/x/v2/sum" name="TestA/b"/></testsuite>'
    assert get_outcomes(read_report(report.encode("utf-16"))) == {"go/sum::TestA::b": "passed"}


def test_a_binary_that_ctest_cannot_find_is_a_failure(read_report):
    report = """<testsuite><testcase name="sums" classname="sums" status="notrun">
      <skipped message="Unable to find executable"/></testcase></testsuite>"""
    assert get_outcomes(read_report(report)) == {"sums::sums": "failed"}


def test_eslint_syntax_error_notification_is_a_diagnostic(read_report):
    location = {"artifactLocation": {"uri": "index.js"}, "region": {"startLine": 3}}
    error = {
        "level": "error",
        "message": {"text": "m"},
        "locations": [{"physicalLocation": location}],
    }
    invocation = {"executionSuccessful": False, "toolConfigurationNotifications": [error]}
    run = read_report(json.dumps({"runs": [{"results": [], "invocations": [invocation]}]}), "lint")
    assert (run.diagnostics, run.error) == ((Diagnostic("index.js", 3, "", "m"),), None)


def test_parses_trx(read_report):
    report = """<TestRun xmlns="urn:x"><Results>
      <UnitTestResult testId="1" testName="Shop.Cart.Total" outcome="Timeout">
        <Output><ErrorInfo><Message>too slow</Message></ErrorInfo></Output></UnitTestResult>
      </Results><TestDefinitions><UnitTest id="1"><TestMethod className="Shop.Cart, Shop"/>
      </UnitTest></TestDefinitions><ResultSummary outcome="Aborted"/></TestRun>"""
    assert get_summaries(read_report(report)) == {"Shop.Cart::Total": "too slow"}
    assert read_report(report.replace("Timeout", "Passed")).error.endswith("though no test did")


def test_parses_sarif(read_report):
    def create_result(rule, uri, **properties):
        location = {
            "artifactLocation": {"uri": uri, "uriBaseId": "WEB"},
            "region": {"startLine": 2},
        }
        return {
            "ruleId": rule,
            "message": {"text": "m"},
            "locations": [{"physicalLocation": location}],
            **properties,
        }

    sarif_run = {
        "originalUriBaseIds": {"WEB": {"uri": "file:///ci/repo/web/"}},
        "results": [
            create_result("kept", "src/a%20b.js"),
            create_result("silenced", "src/a%20b.js", suppressions=[{"kind": "inSource"}]),
            create_result("foreign", "file:///ci/node_modules/x/index.js"),
            {"ruleId": "nowhere", "message": {"text": "m"}},
        ],
    }
    run = read_report(json.dumps({"runs": [sarif_run]}), "lint")
    assert get_locations(run) == ["None:None foreign", "None:None nowhere", "web/src/a b.js:2 kept"]
    crashed = {"results": [], "invocations": [{"executionSuccessful": False}]}
    assert read_report(json.dumps({"runs": [crashed]}), "lint").error.endswith("the tool failed")


@pytest.mark.parametrize(
    "report",
    [
        '<checkstyle><file name="X:\\ci\\api\\shop\\cart.py">'
        '<error line="3" source="E1" message="m"/>'
        '<error severity="ignore"/></file></checkstyle>',
        "12:30:01: started\r\n./shop/cart.py:3:1: E1 m\r\nshop/cart.py:4: note: see\r\n",
    ],
)
def test_parses_checkstyle_and_text(read_report, report):
    assert read_report(report, "lint", cwd="api").diagnostics == (
        Diagnostic("api/shop/cart.py", 3, "E1", "m"),
    )


@pytest.mark.parametrize(
    ("report", "path"),
    [
        (
            "<coverage><sources><source>/ci/api/shop</source></sources><class filename='cart.py'>"
            "<lines><line number='1' hits='3'/><line number='2' hits='0'/></lines>"
            "</class></coverage>",
            "api/shop/cart.py",
        ),
        (
            "<!DOCTYPE report SYSTEM 'report.dtd'><report><package name='shop'><sourcefile "
            "name='Cart.java'><line nr='1' ci='2'/><line nr='2' ci='0'/></sourcefile>"
            "</package></report>",
            JAVA,
        ),
        ("TN:\nSF:src/a b.js\nDA:1,0\nDA:1,10\nDA:2,0\nend_of_record\n", "web/src/a b.js"),
        (
            "mode: set\nexample.com/x/v2/sum/sum.go:1.1,1.9 1 1\n"
            "example.com/x/v2/sum/sum.go:1.9,2.2 1 0\n",
            "go/sum/sum.go",
        ),
    ],
    ids=["cobertura", "jacoco", "lcov", "go"],
)  # fmt: skip
def test_parses_line_coverage(read_report, report, path):
    run = read_report(report, key="coverage", name="core/target/out")
    assert run.coverage == {path: {1: True, 2: False}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("line_count", [0, 1, 7, 700])
def test_skipping_a_cobertura_class_keeps_adjacent_classes(read_report, encoding, line_count):
    format_line = "<line number='{}' hits='1'/>".format
    unknown = f"<class filename='x.py'><lines>{format_line(9999) * line_count}</lines></class>"
    unknown += "<class filename='x.py'/><class name='A&lt;T>' filename='x.py'></class >"
    known_classes = (
        f"<class filename='index.js'><lines>{format_line(n)}</lines></class>" for n in range(1, 300)
    )
    report = f"<coverage>{unknown.join(known_classes)}{unknown}</coverage>"
    run = read_report(report.encode(encoding), key="coverage")
    assert run.coverage == {"index.js": dict.fromkeys(range(1, 300), True)}


def test_coverage_of_a_file_outside_the_repository_gives_a_notice(read_report, project):
    (project.temp_directory / "private.py").touch()
    run = read_report("SF:../private.py\nDA:1,1\nend_of_record\n", key="coverage")
    assert (run.coverage, run.error) == (None, None)
    assert "1 path not found in the repository: `../private.py`" in run.notices[0]


@pytest.mark.parametrize(
    ("report", "error"),
    [
        (" \n", "is empty"),
        ('<testsuite><testcase name="a"/><testc', "is cut off or is not well-formed XML"),
        ('{"runs": [', "is cut off or is not valid JSON"),
        ('{"runs": [{"results": [7]}]}', "is JSON, but not SARIF"),
        ("SF:index.js\nDA:1,1\n", "is cut off"),
        ("<html/>", "is XML of no known format (its root is `html`)"),
        ("Segmentation fault", "is in no known format"),
        ("<checkstyle/>", "is not in a format for test results"),
    ],
    ids=range(8),
)
def test_invalid_report_is_an_error(read_report, report, error):
    run = read_report(report)
    assert run.error.startswith(f"the report `out` {error}")
    assert run.tests is None


def test_terminal_escapes_in_xml_are_dropped_across_chunks(read_report):
    padding = "&#27;[1;32mok&#x1B;[0m \x1b[33m\x07&#8;" * 2000
    run = read_report(
        f"<testsuite><testcase name='a'><system-out>{padding}</system-out>"
        "<failure message='&#27;[31mgot 2&#27;[0m&#10;more'/></testcase></testsuite>"
    )
    assert get_summaries(run) == {"a": "got 2"}


def test_terminal_escapes_in_a_text_report_are_dropped(read_report):
    run = read_report("\x1b[1mindex.js\x1b[0m:3:1: \x1b[31mE1\x1b[0m bad\r\n", "lint")
    assert get_locations(run) == ["index.js:3 E1"]


@pytest.mark.parametrize(
    "content",
    [
        """<coverage><class filename="absent.js"><!-- </class> -->
        <line number="9" hits="1"/></class>
        <!-- <class filename="absent.js"> -->
        <class filename="index.js"><line number="1" hits="0"/></class></coverage>""",
        "# generated\nSF:index.js\nDA:1,0\nend_of_record\n",
    ],
    ids=["cobertura", "lcov"],
)
def test_comments_in_coverage_are_ignored(read_report, content):
    run = read_report(content, key="coverage")
    assert (run.error, run.coverage) == (None, {"index.js": {1: False}})
