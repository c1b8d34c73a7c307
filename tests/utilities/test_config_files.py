"""Parsing any settings file or manifest either succeeds or raises `GateError`."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.analysis.settings.commands import read_commands
from gate.analysis.settings.settings_files import parse_settings
from gate.model.manifest import Manifest
from gate.pipeline import REGISTRY
from gate.plugins.path_table import PathTable
from gate.support.config_files import load_config
from gate.support.errors import GateError

FILE_NAMES = (
    ".github/workflows/ci.yml .gitlab-ci.yml .pre-commit-config.yaml .golangci.yml environment.yml "
    "package.json tsconfig.json pyproject.toml Cargo.toml tox.ini setup.cfg setup.py Pipfile "
    "requirements.txt go.mod pom.xml build.gradle libs.versions.toml jest.config.js Makefile"
)
WORDS = (
    "jobs steps run uses with on if script scripts repos hooks args name dependencies pip pytest"
)
_words = st.sampled_from(WORDS.split(" "))
_values = st.recursive(
    st.none() | st.booleans() | st.integers() | _words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_words, inner, max_size=4),
)


MANIFEST_PARSERS = PathTable(
    (parser.pattern, parser)
    for ecosystem in REGISTRY.ecosystems
    for parser in ecosystem.manifest_parsers
)


@given(st.binary() | (_values.map(json.dumps) | st.text("[]()=\n\t -|;a")).map(str.encode))
def test_parses_or_rejects_arbitrary_content(data):
    for name in FILE_NAMES.split():
        if parser := MANIFEST_PARSERS.get(name):
            with suppress(GateError):
                assert isinstance(parser.parse(data, name), Manifest)
        with suppress(GateError):
            assert all(command.tool for command in read_commands(REGISTRY.settings, data, name))
            assert isinstance(parse_settings(REGISTRY.settings, data, name), dict)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_accepts_json_comments_and_trailing_commas(encoding):
    text = '{\r\n// a "note"\r\n"paths": ["src/*", "a//b,]", /* "c", */],}'

    assert load_config(text.encode(encoding), "tsconfig.json") == {"paths": ["src/*", "a//b,]"]}


@pytest.mark.parametrize("name", ["a.json", "a.xml", "a.ini", "a.toml", "a.yml"])
def test_parse_error_names_file(name):
    with pytest.raises(GateError, match=name):
        load_config(b"{ [", name)


def test_rejects_exponential_references():
    levels = (f"k{n + 1}: [!reference [k{n}], !reference [k{n}]]\n" for n in range(40))

    with pytest.raises(GateError, match="expands to more than the limit"):
        load_config(f"k0: [a]\n{''.join(levels)}".encode(), ".gitlab-ci.yml")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on: off\nsafe: True\n", {"on": "off", "safe": True}),
        ("a: [x]\nb: !reference [a]\nc: !Ref d\n", {"a": ["x"], "b": ["x"], "c": "d"}),
        ("a: b\t# only libyaml accepts this tab\n", {"a": "b"}),
        ("a: [b:]  # only PyYAML accepts this key\n", {"a": [{"b": None}]}),
    ],
)
def test_loads_yaml_that_either_parser_accepts(text, expected):
    assert load_config(text.encode(), "ci.yml") == expected


def test_rejects_yaml_that_is_too_deep_to_traverse():
    with pytest.raises(GateError):
        load_config(b"a: " + b"[" * 600 + b"]" * 600, "ci.yml")
