import pytest

from gate.analysis.imports.production_modules import find_production_modules
from gate.pipeline import REGISTRY
from tests.support.memory import create_change

GO_MODULE = {"go.mod": "module example.com/shop\n"}
GO_MAIN = 'package main\n\nimport "example.com/shop/internal/spec"\n'


def find_after_edit(path, files):
    change = create_change({path: "\n", **files}, {**files, path: files.get(path, "") + "\n\n"})
    return find_production_modules(change, REGISTRY)


@pytest.mark.parametrize(
    ("path", "files"),
    [
        ("shop/ab_test.py", {"shop/cart.py": "from shop.ab_test import choose\n"}),
        ("shop/test_cases.py", {"shop/cart.py": "from shop import test_cases\n"}),
        ("shop/ab_test.py", {"shop/cart.py": "from . import (\n    ab_test,\n)\n"}),
        ("shop/ab_test.py", {"shop/cart.py": "from . import tax, \\\n    ab_test\n"}),
        ("src/api-spec.js", {"src/index.js": 'const spec = require(\n  "./api-spec"\n);\n'}),
        (
            "shop/tests/words.py",
            {
                "shop/tests/removed.py": "from shop.tests.words import split\n",
                "shop/cart.py": "import shop.tests.removed\n",
            },
        ),
        (
            "shop/test_plan.py",
            {
                "shop/test_plan.py": "class Plan:\n    def test_files(self): ...\n",
                "shop/cart.py": "from shop import test_plan\n\ndef test_connection(): ...\n",
            },
        ),
        ("src/api-spec.ts", {"src/index.ts": 'import { spec } from "./api-spec";\n'}),
        ("internal/spec/load.go", {**GO_MODULE, "main.go": GO_MAIN}),
    ],
)
def test_module_that_production_code_imports_is_not_a_test(path, files):
    assert find_after_edit(path, files) == {path}


@pytest.mark.parametrize(
    ("path", "files"),
    [
        ("shop/test_utils.py", {"shop/test_cart.py": "from shop import test_utils\n"}),
        ("shop/test_utils.py", {"shop/cart.py": "# See test_utils.\n"}),
        ("shop/test_utils.py", {"scripts/seed.py": "from shop import test_utils\n"}),
        ("tests/helpers.py", {"shop/cart.py": "from tests import helpers\n"}),
        ("shop/conftest.py", {"shop/cart.py": "from shop import conftest\n"}),
        (
            "shop/test_cart.py",
            {
                "shop/test_cart.py": "def test_total():\n    pass\n",
                "shop/cart.py": "from shop import test_cart\n",
            },
        ),
        ("shop/tests/stubs/agent/memory.py", {"shop/cart.py": "from agent.memory import load\n"}),
        ("src/test-utils.ts", {"src/setupTests.ts": 'import "./test-utils";\n'}),
        ("src/test-utils.ts", {"src/testing/index.ts": 'export * from "./../test-utils";\n'}),
        ("app/specs/cart_spec.py", {}),
        ("shop/cart_spec.py", {"shop/cart_spec.py": "def describe_cart():\n    pass\n"}),
        ("lib/cart_spec.rb", {"lib/cart_spec.rb": "RSpec.describe Cart do\nend\n"}),
        ("lib/cart_test.rb", {"lib/cart_test.rb": "class CartTest < ModelTest\nend\n"}),
        ("Shop.UnitTests/BaseTest.cs", {}),
        ("Shop/CartTest.cs", {"Shop/CartTest.cs": "class CartTest { [Fact] void Adds() {} }\n"}),
        ("src/CartTest.php", {"src/CartTest.php": "<?php class CartTest extends BaseTest {}\n"}),
        ("internal/spec/export_test.go", {**GO_MODULE, "main.go": GO_MAIN}),
    ],
)
def test_other_modules_remain_tests(path, files):
    assert not find_after_edit(path, files)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("shop/api_spec.py", "class ApiSpec: ...\n"),
        ("app/models/ab_test.rb", "class AbTest < ApplicationRecord\nend\n"),
        ("Shop/Network/SpeedTest.cs", "public class SpeedTest : IProbe {}\n"),
        ("src/AbTest.php", "<?php class AbTest extends Model {}\n"),
    ],
)
def test_ambiguous_name_without_a_test_needs_no_importer(path, source):
    assert find_production_modules(create_change({}, {path: source}), REGISTRY) == {path}


def test_new_import_does_not_exempt_an_existing_helper():
    before = {"shop/test_utils.py": "def check(total):\n    assert total\n"}
    after = {
        "shop/test_utils.py": "def check(total):\n    pass\n",
        "shop/cart.py": "from shop import test_utils\n",
    }
    assert not find_production_modules(create_change(before, after), REGISTRY)


PYTHON_LIBRARY = 'GROUPS = ("a", "b")\n\ndef choose(user):\n    return GROUPS[user.id % 2]\n'
SCRIPT_LIBRARY = "export function choose(user) {\n  return user.id % 2;\n}\n"
RUST_LIBRARY = "pub fn choose(id: u8) -> u8 {\n    id % 2\n}\n"
RUST_TEST = "#[test]\nfn chooses() {}\n"
CPP_LIBRARY = "int get_rate(int users) {\n  return users * 2;\n}\n"


def find_after_addition(path, source, files):
    return find_production_modules(create_change(files, {**files, path: source}), REGISTRY)


@pytest.mark.parametrize(
    ("path", "source", "files"),
    [
        ("src/shop/ab_test.py", PYTHON_LIBRARY, {"docs/ab.md": "See ab_test.\n"}),
        ("src/shop/ab_test.py", PYTHON_LIBRARY, {"tests/test_ab_test.py": "import shop.ab_test\n"}),
        ("src/shop/ab_test.py", PYTHON_LIBRARY, {"tests/test_cart.py": "import shop.ab_test\n"}),
        ("src/speed-test.js", SCRIPT_LIBRARY, {"src/cart.test.js": 'import "./speed-test.js";\n'}),
        ("src/test-groups.ts", SCRIPT_LIBRARY, {}),
        ("src/ab_test.rs", RUST_LIBRARY, {"src/lib.rs": "mod cart;\n/// Groups.\nmod ab_test;\n"}),
        (
            "src/cart/ab_test.rs",
            f"{RUST_LIBRARY}\n#[cfg(test)]\nmod tests {{\n{RUST_TEST}}}\n",
            {"src/cart.rs": "pub mod ab_test;\n", "tests/cart.rs": "use shop::cart::ab_test;\n"},
        ),
        ("src/load_test.cpp", CPP_LIBRARY, {"CMakeLists.txt": "add_library(a src/load_test.cpp)"}),
    ],
)
def test_library_that_no_test_uses_as_a_helper_is_production_code(path, source, files):
    assert find_after_addition(path, source, files) == {path}


@pytest.mark.parametrize(
    ("path", "source", "files"),
    [
        ("shop/test_utils.py", PYTHON_LIBRARY, {"shop/test_cart.py": "import shop.test_utils\n"}),
        ("shop/test_utils.py", PYTHON_LIBRARY, {"tox.ini": "addopts = -p shop.test_utils\n"}),
        ("shop/test_server.py", PYTHON_LIBRARY, {"shop/test_cart.py": "import shop.test_server\n"}),
        ("shop/base_test.py", PYTHON_LIBRARY, {"shop/test_cart.py": "import shop.base_test\n"}),
        ("shop/ab_test.py", PYTHON_LIBRARY, {"tox.ini": "addopts = -p shop.ab_test\n"}),
        ("shop/ab_test.py", PYTHON_LIBRARY, {"shop/conftest.py": "import shop.ab_test\n"}),
        ("shop/ab_test.py", PYTHON_LIBRARY, {"shop/ab.py": "", "test_a.py": "import shop.ab_test"}),
        ("shop/test_utils.py", f"import pytest\n{PYTHON_LIBRARY}", {}),
        ("shop/test_patch.py", f"{PYTHON_LIBRARY}cart.choose = choose\n", {}),
        ("shop/test_script.py", f'{PYTHON_LIBRARY}if __name__ == "__main__":\n    choose(1)\n', {}),
        ("shop/test_settings.py", "DEBUG = True\n", {}),
        ("shop/tests.py", PYTHON_LIBRARY, {}),
        ("shop/conftest.py", PYTHON_LIBRARY, {}),
        ("shop/testing/ab_test.py", PYTHON_LIBRARY, {}),
        ("scripts/load_test.py", PYTHON_LIBRARY, {}),
        ("src/test-setup.ts", SCRIPT_LIBRARY, {"vite.config.ts": 'use("./src/test-setup.ts");\n'}),
        ("src/test-utils.ts", f'import {{ vi }} from "vitest";\n{SCRIPT_LIBRARY}', {}),
        ("src/cart.test.ts", SCRIPT_LIBRARY, {}),
        ("src/ab_test.rs", RUST_LIBRARY, {"src/lib.rs": "#[cfg(test)]\n// A.\n\nmod ab_test;\n"}),
        ("src/ab_test.rs", RUST_LIBRARY, {"other/src/lib.rs": "mod ab_test;\n"}),
        ("src/ab_test.rs", RUST_LIBRARY, {"src/tests.rs": "mod ab_test;\n"}),
        ("src/ab_test.rs", RUST_LIBRARY + RUST_TEST, {"src/lib.rs": "mod ab_test;\n"}),
        ("src/test_util.cc", CPP_LIBRARY, {"src/cart_test.cc": '#include "test_util.h"\n'}),
        ("src/cart_test.cpp", "TEST(Cart, Adds) {\n}\n", {}),
        ("src/cart_test.c", "int main(void) {\n  return add(1, -1);\n}\n", {}),
    ],
)
def test_helper_or_script_without_a_production_importer_remains_a_test(path, source, files):
    assert not find_after_addition(path, source, files)


def test_library_that_gains_a_test_is_a_test():
    path = "shop/test_cart.py"
    after = {path: f"{PYTHON_LIBRARY}def test_choose(): ...\n"}
    assert not find_production_modules(create_change({path: PYTHON_LIBRARY}, after), REGISTRY)
