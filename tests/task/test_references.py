import pytest

from gate.analysis.criteria import references
from gate.model import runs
from gate.pipeline import REGISTRY

TEST_IDS = {
    "py": ("tests/test_cart.py", "TestCart::test_floor[-1]"),
    "py2": ("tests/test_cart.py", "test_floor_price"),
    "js": ("web/cart.test.js", "discount::stops at 0.5"),
    "go": ("shop/cart", "TestFloor/below_zero"),
    "rs": ("src/lib.rs", "cart::tests::floors"),
    "java": ("com.shop.CartTest", "clamps()"),
}
PATHS_BY_SUITE = {
    "shop/cart": "shop/cart/cart_test.go",
    "com.shop.CartTest": "src/test/CartTest.java",
}


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("tests/test_cart.py::TestCart::test_floor[-1]", "py"),
        ("./tests/test_cart.py::test_floor", "py"),
        ("tests\\test_cart.py::TestCart", "py"),
        ("tests.test_cart.TestCart.test_floor", "py"),
        ("test_floor", "py"),
        ("tests/test_cart.py", "py py2"),
        ("tests.test_cart", "py py2"),
        ("tests/", "py py2"),
        ("cart.test.js > discount > stops at 0.5", "js"),
        ("discount stops at 0.5", "js"),
        ("TestFloor", "go"),
        ("cart.TestFloor/below zero", "go"),
        ("example.com/app/shop/cart.TestFloor", "go"),
        ("cart_test.go::TestFloor", "go"),
        ("tests::floors", "rs"),
        ("CartTest#clamps", "java"),
        ("com.shop.CartTest.clamps()", "java"),
        ("CartTest.java::clamps", "java"),
        ("test_cart", ""),
        ("test_floor[2]", ""),
        ("other/test_cart.py::test_floor", ""),
        ("stops at 0", ""),
        ("::", ""),
    ],
)
def test_matches_test_reference_syntaxes(reference, expected):
    results = {runs.TestResult(*parts, "passed"): key for key, parts in TEST_IDS.items()}
    matches = references.find_results(
        reference, results, REGISTRY.roles, lambda r: PATHS_BY_SUITE.get(r.suite, r.suite)
    )
    assert [results[result] for result in matches] == expected.split()


@pytest.mark.parametrize(
    ("name", "title", "source", "is_cited"),
    [
        ("FR-001", "test_fr_001_counts", "", True),
        ("FR-001", "TestFR1Counts", "", True),
        ("FR-001", "", "# FR-001, FR-002", True),
        ("FR-001", "", "# NFR-001 FR-0010 FR-001a FR-001.2", False),
        ("AC-1", "test_us2_ac1", "ac1 = Account()", False),
        ("1.2", "", "Validates: Requirements 1.1, 1.2", True),
        ("1.2", "", "assert rate == 1.2  # Requirement 11.2", False),
        ("Empty cart", "test_empty_cart", "", True),
        ("Empty cart", "test_nonempty_cart", "", False),
    ],
)
def test_matches_id_citations(name, title, source, is_cited):
    assert references.create_citation_matcher(name)(title, source) == is_cited


def test_single_word_id_cannot_be_cited():
    assert references.create_citation_matcher("functionality") is None
