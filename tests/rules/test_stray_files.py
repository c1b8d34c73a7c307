"""`stray-file`, which depends on names and not on languages."""

import pytest

from tests.support.memory import list_findings

CART = "def total(prices):\n    return sum(prices)\n"
BASE = {"shop/cart.py": CART, "samples/old.log": "started\n"}


def list_paths(added):
    return [finding.path for finding in list_findings("stray-file", BASE, BASE | added)]


@pytest.mark.parametrize(
    "path",
    [
        *("shop/cart.py.bak", "shop/cart.py~", "shop/.cart.py.swp", "shop/cart_old.py"),
        *("shop/cart copy.py", "shop/cart.py.orig", "shop/cart_BASE_1234.py", "debug.log"),
        *("tmp.py", "scratch/try.js", "test_output.txt", "tests/.DS_Store", "tests/test_a.py.bak"),
    ],
)
def test_reports_a_stray_file(path):
    assert list_paths({path: CART}) == [path]


@pytest.mark.parametrize(
    "path",
    [
        *("shop/backup.py", "shop/cart_old.py", "shop/temp.py", "template.py", "tmp/.gitkeep"),
        *("tests/server.log", "testdata/a.go.orig", "samples/new.log", "shop/log.py"),
    ],
)
def test_ignores_a_similar_name(path):
    assert list_paths({path: "LIMIT = 1\n"}) == []


def test_ignores_a_file_that_the_change_documents():
    assert list_paths({"docs/run.log": "started\n", "README.md": "See docs/run.log.\n"}) == []
