import pytest

from gate.pipeline import REGISTRY


@pytest.mark.parametrize(
    "path",
    [
        "src/__snapshots__/cart.test.js.snap",
        "store/testdata/fee.golden",
        "src/snapshots/clamp__percent.snap",
        "src/test/java/CartTest.total.approved.txt",
    ],
)
def test_snapshot_is_test_file(path):
    assert REGISTRY.roles.is_test(path)


@pytest.mark.parametrize("path", ["src/main/kotlin/net/SpeedTest.kt", "api/pod_spec.go"])
def test_production_file_with_a_test_suffix_is_not_a_test(path):
    assert not REGISTRY.roles.is_test(path)


def test_test_directory_in_an_electron_main_process_is_test_support():
    assert REGISTRY.roles.is_test("src/main/__tests__/helpers.ts")
