"""Each file in `imports/` is one change. Exactly the lines marked `phantom` must be reported."""

from copy import replace

import pytest
import yaml

from gate.analysis.context import AnalysisContext
from gate.analysis.imports.unresolved_imports import find_unresolved_imports
from gate.ecosystems.python import PYTHON
from gate.model.facts.imports import UnresolvedImport
from gate.model.policy import Policy
from gate.pipeline import REGISTRY, TASK_FORMATS
from gate.plugins.import_resolver import create_export_error
from gate.plugins.registry import Registry
from gate.rules.imports import evaluate
from gate.syntax.index import SyntaxIndex
from tests.support.memory import create_change, create_facts, list_findings
from tests.support.project import ROOT, summarize_findings

CASE_DIRECTORY = ROOT / "tests/rules/imports"


def get_findings(project):
    return summarize_findings(project.check("--no-run", policy={"toolchain": {}}), "phantom-import")


@pytest.mark.parametrize("file", sorted(CASE_DIRECTORY.iterdir()), ids=lambda file: file.stem)
def test_reports_exactly_the_marked_imports(project, file):
    case = yaml.safe_load(file.read_text("utf-8"))
    project.start(case["base"]).commit(case["change"])

    assert set(get_findings(project)) == {
        f"phantom-import {path}:{number}"
        for path, text in (case["base"] | case["change"]).items()
        for number, line in enumerate((text or "").split("\n"), 1)
        if line.endswith(" phantom")
    }


@pytest.mark.parametrize("manifest", [{}, {"pyproject.toml": "[tool.ruff]"}, {"setup.py": "def ("}])
def test_ignores_packages_without_complete_manifest(project, manifest):
    project.start(manifest).commit(
        {"a.py": "import arrow\nfrom .b import c\n", "a.js": "import 'x'"}
    )

    assert get_findings(project) == ["phantom-import a.py:2"]


def test_ignores_existing_imports_when_first_manifest_is_added(project):
    project.start({"a.py": "import arrow\n"})
    project.commit({"a.py": "import arrow\n\nA = 1\n", "requirements.txt": "flask\n"})

    assert get_findings(project) == []


def test_finds_importers_of_many_deleted_files(project):
    modules = {f"shop/part_{number}.py": f"A = {number}\n" for number in range(60)}
    project.start({**modules, "shop/main.py": "from . import part_59\n"})
    project.commit(dict.fromkeys(modules))

    assert get_findings(project) == ["phantom-import shop/main.py:1"]


def create_context(files, registry=REGISTRY):
    change = create_change(after=files)
    index = SyntaxIndex(change, Policy(), registry, ())
    return AnalysisContext(
        registry=registry, change=change, index=index, policy=Policy(), task_formats=TASK_FORMATS
    )


def test_skips_language_without_resolver():
    files = {"a.py": "from .missing import b\n"}
    registry = Registry([replace(PYTHON, import_resolver=None)])

    assert len(find_unresolved_imports(create_context(files))) == 1
    assert find_unresolved_imports(create_context(files, registry)) == ()


@pytest.mark.parametrize(
    ("importer", "module", "expected"),
    [
        ("src/shop/main.py", ".cart", ["src/shop/cart.py"]),
        ("tests/test_cart.py", "shop.cart", ["src/shop/cart.py"]),
        ("src/shop/main.py", "flask", []),
        ("web/main.ts", "./cart.js", ["web/cart.ts"]),
        ("web/main.ts", "@/cart", ["web/cart.ts"]),
        ("main.go", "a.example/shop/cart", ["cart/cart.go"]),
    ],
)
def test_resolves_module_to_files(importer, module, expected):
    sources = ("src/shop/__init__.py", "src/shop/cart.py", "web/cart.ts", "cart/cart.go")
    files = dict.fromkeys(sources, "") | {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["web/*"]}}}',
        "go.mod": "module a.example/shop\n",
    }
    resolver = create_context(files).head_imports.get_resolver(importer)

    assert resolver.resolve_module(importer, module) == expected


def test_formats_missing_export_from_facts():
    unresolved = UnresolvedImport("a.py", 1, "from b import c", create_export_error("c", "b.py"))

    [finding] = evaluate(create_facts(unresolved_imports=(unresolved,)))

    assert (finding.message, finding.fingerprint_key) == ("`b.py` has no `c` to import.", "b.py:c")


@pytest.mark.parametrize(
    ("deleted", "importer", "statement"),
    [
        ("shop/lib.py", "main.py", "from . import lib"),
        ("shop/index.py", "main.py", "from .index import A"),
        ("shop/mod.ts", "main.ts", "import './mod'"),
        ("shop/cart/index.ts", "main.ts", "import './cart'"),
        ("shop/cart/mod.rs", "lib.rs", "mod cart;"),
    ],
)
def test_index_module_names_depend_on_the_language(deleted, importer, statement):
    after = {f"shop/{importer}": f"{statement}\n", "Cargo.toml": '[lib]\npath = "shop/lib.rs"\n'}
    findings = list_findings("phantom-import", after | {deleted: ""}, after)
    assert [finding.path for finding in findings] == [f"shop/{importer}"]


@pytest.mark.parametrize("directory", ["gradle", "requirements"])
def test_manifest_of_a_package_does_not_apply_to_its_parent(directory):
    before = {f"{directory}/package.json": '{"dependencies": {"b": "1"}}'}
    after = before | {"main.js": "import 'a'\n", f"{directory}/main.js": "import 'a'\n"}
    findings = list_findings("phantom-import", before, after)
    assert [finding.path for finding in findings] == [f"{directory}/main.js"]


def test_a_vendor_that_only_another_java_package_has_can_be_external():
    before = {"src/test/java/com/toolkit/app/AppTest.java": "package com.toolkit.app;\n"}
    added = {"src/main/java/org/shop/Main.java": "import com.toolkit.Activity;\nclass Main {}\n"}

    assert not list_findings("phantom-import", before, before | added)
