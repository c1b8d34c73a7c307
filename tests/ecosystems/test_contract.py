"""What the rest of the gate assumes of every registered ecosystem."""

import ast
import pickle
from contextlib import suppress

import pytest

from gate.ecosystems import ECOSYSTEMS
from gate.pipeline import REGISTRY
from gate.plugins.nodes import find_by_kinds
from gate.plugins.project import Project
from gate.support.errors import GateError
from gate.support.schema import load_schema
from gate.syntax.outline_parser import parse_outline
from tests.support.memory import MemoryTree
from tests.support.project import ROOT
from tests.support.running import run_command

EXTENSIONS = [
    extension for language in REGISTRY.languages.values() for extension in language.parsers
]
MALFORMED_TEXT = "}{ = ( [ <a \"'\n"

parametrize_ecosystems = pytest.mark.parametrize(
    "ecosystem", ECOSYSTEMS, ids=lambda ecosystem: ecosystem.name
)


def test_every_directory_is_registered_under_its_name():
    directories = {path.parent.name for path in ROOT.glob("gate/ecosystems/*/__init__.py")}
    assert sorted(ecosystem.name for ecosystem in ECOSYSTEMS) == sorted(directories)


def test_policy_schema_lists_every_language():
    custom_rule = load_schema("policy")["properties"]["custom_rules"]["items"]
    assert custom_rule["properties"]["language"]["enum"] == list(REGISTRY.languages)


@parametrize_ecosystems
def test_declares_its_source_files(ecosystem):
    declared = {f".{extension}" for extension in ecosystem.file_patterns.source_extensions}
    assert declared
    for language in ecosystem.languages:
        assert set(language.parsers) <= declared
        assert all(REGISTRY.get_language(f"a{suffix}") is language for suffix in language.parsers)


@parametrize_ecosystems
def test_detects_no_command_in_an_empty_project(ecosystem):
    project = Project(MemoryTree({}), REGISTRY.roles, ".", checkout=None, with_setup=True)
    assert list(ecosystem.detect_commands(project)) == []


@parametrize_ecosystems
def test_manifest_parsers_find_no_dependency_in_malformed_text(ecosystem):
    for parser in ecosystem.manifest_parsers:
        with suppress(GateError):
            assert not parser.parse(MALFORMED_TEXT.encode(), "manifest").dependencies


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_grammar_names_only_node_kinds_of_its_parser(extension):
    source = REGISTRY.parse_file(f"a{extension}", "")
    # ast-grep raises an error for an unknown kind.
    assert find_by_kinds(source.root, source.grammar.identifiers + source.grammar.members) == []
    assert parse_outline(source).definitions == ()


@pytest.mark.parametrize("language", REGISTRY.languages.values(), ids=REGISTRY.languages)
def test_language_can_be_sent_to_a_worker(language):
    assert pickle.loads(pickle.dumps(language)).name == language.name


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_malformed_source_goes_to_review(project, extension):
    project.start({f"old{extension}": "\n"})
    prefix = REGISTRY.get_language(extension).code_prefix
    project.commit({f"old{extension}": None, f"new{extension}": prefix + MALFORMED_TEXT})
    findings = project.check("--no-run")["findings"]
    assert ("inconclusive", f"new{extension}") in [(f["rule"], f["path"]) for f in findings]


@pytest.mark.parametrize("stage", ["test", "lint"])
def test_runners_and_linters_report_nothing_for_another_tool(project, stage):
    run = run_command(project.start({"README.md": ""}), "echo done", stage)
    assert (run.exit_code, run.output, run.tests, run.error) == (0, "done", None, None)
    assert not run.diagnostics


def test_only_ecosystems_and_hooks_name_a_source_extension_or_a_tool():
    names = {*EXTENSIONS, *(name for runner in REGISTRY.test_runners for name in runner.names)}
    occurrences = [
        f"{file.relative_to(ROOT)}:{node.lineno} {node.value}"
        for file in ROOT.glob("gate/**/*.py")
        if file.relative_to(ROOT).parts[1] not in ("ecosystems", "hooks")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in names
    ]
    assert occurrences == []
