"""A new file missing from a coverage report is untested only if the report could include it."""

import pytest

from tests.support.project import summarize_findings

PYTHON_SOURCE = "def fee(weight):\n    # by the kilo\n\n    return weight * 4\n"
NEW_PATH = "src/shop/ship.py"
MEASURED_PATHS = ("src/shop/__init__.py", "src/shop/cart.py", "src/shop/tax.py")
JAVASCRIPT_SOURCE = "export function fee(weight) {\n  return weight * 4;\n}\n"


def check_with_coverage(project, files, base=None, starter="shop", measured=MEASURED_PATHS):
    project.start(base, starter=starter).commit(files)
    report = "".join(f"SF:{path}\nDA:1,1\nend_of_record\n" for path in measured)
    project.write({"reports/lcov.info": report})
    return project.check(policy={"toolchain": {"test": {"coverage": "reports/lcov.info"}}})


@pytest.mark.parametrize("path", [NEW_PATH, "src/shop/shipping/fees.py"])
def test_a_file_that_no_test_imports_is_untested(project, path):
    result = check_with_coverage(
        project, {path: PYTHON_SOURCE}, {".coveragerc": "[run]\nomit = */migrations/*\n"}
    )
    (finding,) = (f for f in result["findings"] if f["rule"] == "untested-change")
    assert (finding["path"], finding["points"]) == (path, 4)
    assert finding["message"] == "No test ran 2 changed statements, on lines 1, 4."


def test_typescript_is_measured_with_javascript(project):
    files = {
        "src/fee.ts": JAVASCRIPT_SOURCE,
        "src/types.ts": "export interface A { fee(): number }\n",
    }
    result = check_with_coverage(project, files, starter="slug", measured=["src/slug.js"])
    assert summarize_findings(result, "untested-change") == ["untested-change src/fee.ts:1"]


EXCLUDED_FILES = {
    "no-functions": ({NEW_PATH: '"""Shipping."""\n\nFEE = 4\n'}, {}),
    "another-language": ({"src/shop/fee.js": JAVASCRIPT_SOURCE}, {}),
    "new-top-level-directory": ({"scripts/ship.py": PYTHON_SOURCE}, {}),
    "unmeasured-directory": ({"src/shop/billing/ship.py": PYTHON_SOURCE}, {}),
    "omitted": (
        {"src/shop/migrations/first.py": PYTHON_SOURCE},
        {"setup.cfg": "[coverage:run]\nomit =\n  tests/*\n  */migrations/*\n"},
    ),
    "omitted-by-a-makefile": (
        {NEW_PATH: PYTHON_SOURCE},
        {"Makefile": "a:\n\tcoverage xml --omit='x,*/ship.py'\n"},
    ),
    "omitted-in-a-named-file": (
        {NEW_PATH: PYTHON_SOURCE},
        {
            "Makefile": "a:\n\tpytest --cov-config=ci/c.ini\n",
            "ci/c.ini": "[run]\nomit = */ship.py\n",
        },
    ),
    "marked-as-not-measured": ({NEW_PATH: PYTHON_SOURCE.replace(":", ":  # pragma: no cover")}, {}),
    "imported-by-a-test": (
        {
            "tests/test_ship.py": "from shop import post\n",
            "src/shop/post.py": f"from .ship import fee as rate\n{PYTHON_SOURCE}",
            NEW_PATH: PYTHON_SOURCE,
        },
        {},
    ),
}


@pytest.mark.parametrize(("files", "base"), EXCLUDED_FILES.values(), ids=EXCLUDED_FILES)
def test_a_file_that_the_report_could_not_include_is_not_reported(project, files, base):
    assert not summarize_findings(check_with_coverage(project, files, base), "untested-change")


@pytest.mark.parametrize(
    "settings",
    [
        "coveragePathIgnorePatterns: ['<rootDir>/src/.*\\\\.gen\\\\.js$']",
        "collectCoverageFrom: ['src/slug.js']",
    ],
)
def test_a_file_that_jest_excludes_is_not_reported(project, settings):
    base = {"jest.config.js": f"export default {{ {settings} }};\n"}
    result = check_with_coverage(
        project, {"src/fee.gen.js": JAVASCRIPT_SOURCE}, base, "slug", ["src/slug.js"]
    )
    assert not summarize_findings(result, "untested-change")
