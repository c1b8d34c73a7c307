"""`lockfile-stale`, with a manifest and a lock file in each format."""

import json
from collections.abc import Callable
from typing import NamedTuple

import pytest

from gate.ecosystems import ECOSYSTEMS
from tests.support.memory import list_findings

OLD = {"left": "1.0.0"}
EDITS = {"added": OLD | {"right": "1.0.0"}, "upgraded": {"left": "2.0.0"}}


class Format(NamedTuple):
    """The functions take the version of each dependency, and return a file's text."""

    manifest_name: str
    create_manifest: Callable
    create_lock_file: Callable


def repeat(template, header="", footer=""):
    return lambda versions: header + "".join(template % item for item in versions.items()) + footer


def create_package_json(versions, **fields):
    return json.dumps({"name": "shop", "dependencies": versions, **fields}, indent=2)


def create_npm_lock(versions, directory=""):
    return json.dumps({"packages": {directory: {"dependencies": versions}}})


def create_cargo_lock(versions, own_version="0.1.0"):
    member = f'name = "shop"\nversion = "{own_version}"\ndependencies = {list(versions)}\n'
    return repeat('[[package]]\nname = "%s"\nversion = "%s"\n', f"[[package]]\n{member}")(versions)


def create_hashed_lock(template):
    return lambda versions: template % "-".join([*versions, *versions.values()])


def create_python_format(create_lock_file):
    manifest = repeat('  "%s >= %s",\n', '[project]\nname = "shop"\ndependencies = [\n', "]\n")
    return Format("pyproject.toml", manifest, create_lock_file)


def create_npm_format(create_lock_file):
    return Format("package.json", create_package_json, create_lock_file)


UV_HEADER = '[[package]]\nname = "shop"\nsource = { virtual = "." }\nmetadata.requires-dist = ['
FORMATS = {
    "package-lock.json": create_npm_format(create_npm_lock),
    "npm-shrinkwrap.json": create_npm_format(create_npm_lock),
    "pnpm-lock.yaml": create_npm_format(
        repeat(
            "      %s: {specifier: %s}\n",
            "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n",
        )
    ),
    "yarn.lock": create_npm_format(repeat('"%s@npm:%s", "other@npm:1":\n  version: 1\n')),
    "bun.lock": create_npm_format(
        repeat('"%s": "%s",', '{"workspaces": {"": {"dependencies": {', '}}},\n  "packages": {}}')
    ),
    "uv.lock": create_python_format(repeat('{ name = "%s", specifier = ">=%s" },', UV_HEADER, "]")),
    "poetry.lock": create_python_format(create_hashed_lock('content-hash = "%s"\n')),
    "pdm.lock": create_python_format(create_hashed_lock('content_hash = "sha256:%s"\n')),
    "pylock.toml": create_python_format(repeat('[[packages]]\nname = "%s"\nversion = "%s"\n')),
    "pixi.lock": create_python_format(repeat("- pypi: a.whl\n  name: %s\n  version: %s\n")),
    "Pipfile.lock": Format(
        "Pipfile",
        repeat('%s = ">=%s"\n', "[packages]\n"),
        create_hashed_lock('{"_meta": {"hash": {"sha256": "%s"}}}'),
    ),
    "Cargo.lock": Format(
        "Cargo.toml",
        repeat('%s = "%s"\n', '[package]\nname = "shop"\nversion = "0.1.0"\n[dependencies]\n'),
        create_cargo_lock,
    ),
    "go.sum": Format(
        "go.mod",
        repeat("require a.example/%s v%s\n", "module a.example/shop\n"),
        repeat("a.example/%s v%s/go.mod h1:a=\n"),
    ),
    "gradle.lockfile": Format(
        "build.gradle",
        repeat("implementation 'a:%s:%s'\n"),
        repeat("a:%s:%s=compileClasspath\n"),
    ),
}


def create_files(name, required, locked):
    manifest_name, create_manifest, create_lock_file = FORMATS[name]
    return {manifest_name: create_manifest(required), name: create_lock_file(locked)}


def list_messages(before, after):
    return [finding.message for finding in list_findings("lockfile-stale", before, before | after)]


def test_every_lock_format_has_a_case():
    assert FORMATS.keys() == {f.name for ecosystem in ECOSYSTEMS for f in ecosystem.lock_formats}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("edit", "package"), [("added", "right"), ("upgraded", "left")])
def test_reports_only_a_lock_file_that_was_not_updated(name, edit, package):
    before, versions = create_files(name, OLD, OLD), EDITS[edit]

    [message] = list_messages(before, create_files(name, versions, OLD))

    assert message.startswith(f"`{name}` does not reflect")
    assert message.endswith(f"{package}`.")
    assert not list_messages(before, create_files(name, versions, versions))


@pytest.mark.parametrize("name", ["package-lock.json", "uv.lock", "poetry.lock", "Cargo.lock"])
def test_reports_a_removed_requirement(name):
    before = create_files(name, EDITS["added"], EDITS["added"])

    assert list_messages(before, create_files(name, OLD, EDITS["added"]))


@pytest.mark.parametrize(
    ("specifier", "is_stale"),
    [("1", False), ("1.2", False), (">=1, <2", False), ("1.5", True), ("~1.2", True)],
)
def test_compares_a_cargo_requirement_with_the_locked_version(specifier, is_stale):
    locked = {"left": "1.4.0"}
    before = create_files("Cargo.lock", OLD, locked)

    messages = list_messages(before, create_files("Cargo.lock", {"left": specifier}, locked))

    assert bool(messages) == is_stale


def test_reports_the_version_of_the_crate_itself():
    before = create_files("Cargo.lock", OLD, OLD)
    manifest = {"Cargo.toml": before["Cargo.toml"].replace("0.1.0", "0.2.0")}

    assert list_messages(before, manifest) == [
        "`Cargo.lock` does not reflect the change to `shop`."
    ]
    assert not list_messages(before, manifest | {"Cargo.lock": create_cargo_lock(OLD, "0.2.0")})


def test_ignores_a_mismatch_that_the_base_has():
    before = create_files("package-lock.json", OLD, {"left": "0.9.0"})

    assert not list_messages(before, {"package.json": create_package_json(EDITS["upgraded"])})


def test_ignores_scripts_and_peer_dependencies():
    manifest = create_package_json(OLD, scripts={"test": "true"}, peerDependencies={"right": "1"})

    assert not list_messages(create_files("yarn.lock", OLD, OLD), {"package.json": manifest})


@pytest.mark.parametrize(("member", "is_stale"), [("web", True), ("other", False)])
def test_compares_only_the_members_of_a_workspace(member, is_stale):
    before = {
        "web/package.json": create_package_json(OLD),
        "package-lock.json": create_npm_lock(OLD, member),
    }

    messages = list_messages(before, {"web/package.json": create_package_json(EDITS["added"])})

    assert bool(messages) == is_stale


def test_ignores_a_second_lock_file_that_is_not_maintained():
    before = create_files("package-lock.json", OLD, OLD) | create_files("bun.lock", OLD, OLD)

    assert not list_messages(before, create_files("bun.lock", EDITS["added"], EDITS["added"]))


def test_reads_a_lock_file_above_the_size_limit_of_settings():
    before = create_files("package-lock.json", OLD, OLD)
    before["package-lock.json"] += " " * 3_000_000

    assert list_messages(before, {"package.json": create_package_json(EDITS["added"])})


@pytest.mark.parametrize("name", ["package-lock.json", "yarn.lock", "pylock.toml", "pixi.lock"])
@pytest.mark.parametrize(("locked", "is_stale"), [(OLD, True), (EDITS["added"], False)])
def test_ignores_a_byte_order_mark_and_trailing_whitespace(name, locked, is_stale):
    after = create_files(name, EDITS["added"], locked)
    after[name] = "\ufeff" + after[name].replace("\n", " \r\n")

    assert bool(list_messages(create_files(name, OLD, OLD), after)) == is_stale


@pytest.mark.parametrize(("version", "is_stale"), [("2.0.0", False), ("2.0.1", True)])
def test_npm_accepts_another_specifier_of_the_locked_version(version, is_stale):
    packages = {"": {"dependencies": {"left": "^2.0.0"}}, "node_modules/left": {"version": version}}
    after = {
        "package.json": create_package_json(EDITS["upgraded"]),
        "package-lock.json": json.dumps({"packages": packages}),
    }

    assert bool(list_messages(create_files("package-lock.json", OLD, OLD), after)) == is_stale
