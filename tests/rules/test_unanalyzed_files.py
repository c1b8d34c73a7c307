"""Changed source that could not be analyzed goes to review and proves no criterion."""

import pytest

from tests.support.capped import MIB, create_padding
from tests.support.project import summarize_findings

STUB = "def refund(order):\n    raise NotImplementedError\n"
OVERSIZED = "A = 1\n" + create_padding(MIB)
BUNDLE = "".join(f"function f{n}(a){{return eval(a+VERSION)}};" for n in range(100)) + "\n"
TABLE = f"TABLE = [{'0,' * 6000}]\n"


def get_levels(result):
    return {f["path"]: f["level"] for f in result["findings"] if f["rule"] == "inconclusive"}


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("a.py", OVERSIZED, "larger than 1 MiB"),
        ("a.py", f"# @generated\n{OVERSIZED}", "larger than 1 MiB"),
        ("a.min.js", create_padding(MIB, "//"), "larger than 1 MiB"),
        ("a.js", "a();\n// \0\n", "a NUL byte at line 2"),
        ("a.py", STUB.encode("utf-16"), "UTF-16"),
        ("a.ts", "eval(a);\n".encode("utf-16-le"), "a NUL byte"),
        ("a.py", "# coding: utf-7\n# +AAo-eval(a)\n", "not ASCII-compatible"),
        ("a.py", f"# note\n{STUB}".replace("\n", "\r"), "line break"),
        ("A.java", "// \\u000a class A {}\n", "line break"),
        ("a.py", f"A = 1\nB = ([\n{STUB}", "unreadable syntax"),
    ],
    ids=range(10),
)
def test_unanalyzed_source_goes_to_review(project, path, content, reason):
    result = project.start().commit({path: content}).check("--no-run")

    assert (result["verdict"], get_levels(result)) == ("borderline", {path: "review"})
    assert any(reason in finding["message"] for finding in result["findings"])


def test_only_a_symlink_to_another_file_type_goes_to_review(project):
    project.start({"a.txt": STUB, "b.py": "B = 1\n"})
    project.commit(shell="ln -s a.txt a.py && ln -s b.py c.py")

    assert get_levels(project.check("--no-run")) == {"a.py": "review"}


def test_unanalyzed_files_share_one_deduction(project):
    result = project.start().commit({f"m{n}.js": "// \0\n" for n in range(10)}).check("--no-run")

    points = [f["points"] for f in result["findings"] if f["rule"] == "inconclusive"]
    assert points == [0.2] * 10


@pytest.mark.parametrize(
    ("base", "change"),
    [
        ({"a.py": OVERSIZED}, {"a.py": None}),
        ({"a.py": OVERSIZED}, {"a.py": None, "b.py": OVERSIZED}),
        ({"a.js": "// \0\n"}, {"a.js": None, "b.js": "// \0\n"}),
        ({"a.js": "// \0\n"}, {"a.js": "// \0\nf();\n"}),
        ({".gitattributes": "a.py linguist-generated\n"}, {"a.py": OVERSIZED}),
        ({"a.py": "# @generated\n"}, {"a.py": f"# @generated\n{OVERSIZED}"}),
        ({"app.js": BUNDLE}, {"app.js": BUNDLE.replace("VERSION", "NEXT") * 300}),
        ({}, {"a.py": "lazy import json\n\ntype Row[T = int] = list[T]\n"}),
        ({}, {"a.py": "# coding: latin-1\r\nA = 1\r\n"}),
        ({}, {"a.py": TABLE}),
    ],
    ids=range(10),
)
def test_analyzable_or_exempt_changes_have_no_findings(project, base, change):
    assert summarize_findings(project.start(base).commit(change).check("--no-run")) == [
        "nothing-ran"
    ]


@pytest.mark.parametrize(
    ("base", "change", "expected"),
    [
        ({}, {"a.py": f"\n\n{TABLE}# é\n{STUB}"}, "stub-added a.py:5"),
        ({}, {"a.py": f"# @generated\n{STUB}"}, "stub-added a.py:2"),
        ({}, {"app.js": BUNDLE}, "risky-code app.js:1"),
        ({"app.js": "f();\n"}, {"app.js": BUNDLE}, "risky-code app.js:1"),
        ({"a.js": TABLE}, {"a.js": f"{TABLE}eval(a);\n"}, "risky-code a.js:2"),
        ({"a.txt": STUB}, {"a.txt": None, "a.py": STUB}, "stub-added a.py:1"),
        ({}, {"a.js": f"b = '{'İ' * MIB}'; eval(a); {TABLE}"}, "risky-code a.js:1"),
    ],
    ids=range(7),
)
def test_detects_issues_despite_long_lines_headers_and_renames(project, base, change, expected):
    assert expected in summarize_findings(project.start(base).commit(change).check("--no-run"))


def test_a_blocking_syntax_rule_blocks_a_file_in_another_encoding(project):
    project.start().commit({"a.py": STUB.encode("utf-16")})

    result = project.check("--no-run", policy={"rules": {"stub-added": "block"}})

    assert (result["verdict"], summarize_findings(result, "stub-added")) == (
        "fail",
        ["stub-added a.py"],
    )


def test_unanalyzed_source_proves_no_criterion(shop):
    path = "tests/test_big.py"
    shop.commit({path: f"def test_big():\n    pass\n{create_padding(MIB)}", "a.py": "A = 1\n"})
    verifications = [
        {"test": f"{path}::test_big"},
        {"exists": path},
        {"contains": "test_big", "in": path},
        {"lacks": "skip", "in": path},
    ]
    criteria = [{"description": str(verify), "verify": verify} for verify in verifications]
    criteria += ["style_compliant", "no_new_risk"]

    result = shop.check(task={"task_goal": "Add a test", "acceptance_criteria": criteria})

    assert [criterion["status"] for criterion in result["criteria"]] == ["unverified"] * 6
