import json
import shutil

import pytest

from gate.pipeline import REGISTRY
from gate.policy.detection import detect_toolchain
from tests.support.memory import MemoryTree
from tests.support.running import open_head_tree

UNITTEST_MODULE = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): ...\n"
PYPROJECT = """
[project]
name = "a"
optional-dependencies = {test = ["pytest>=8"], docs = ["sphinx"]}
[dependency-groups]
typing = ["mypy"]
typing-next = ["mypy", "extras"]
[tool.mypy]
files = ["a"]
[tool.ruff.lint]
"""


def create_package_json(**fields):
    return {"package.json": json.dumps(fields)}


def detect_commands(project, files, **options):
    with open_head_tree(project.start(files)) as tree:
        commands = detect_toolchain(tree, REGISTRY, **{"with_setup": False} | options)
    return [f"{command.stage}: {command.label}" for command in commands]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "", "tests/a.sh": ""}, []),
        (
            {"pyproject.toml": PYPROJECT},
            ["typecheck: mypy", "lint: ruff check .", "test: python -m pytest"],
        ),
        ({"pyproject.toml": "[broken pytest"}, ["test: python -m pytest"]),
        (
            {"setup.cfg": "[flake8]\n[mypy]\n", "src/a.py": ""},
            ["typecheck: mypy src", "lint: flake8 --extend-exclude=.venv,venv"],
        ),
        ({"setup.cfg": "[flake8]\nextend-exclude = old\n"}, ["lint: flake8"]),
        ({"tests/test_a.py": "def test_a(): ..."}, ["test: python -m pytest"]),
        ({"tests/test_a.py": UNITTEST_MODULE}, ["test: python -m unittest discover -s tests"]),
        (
            {"tests/test_a.py": UNITTEST_MODULE, "tests/__init__.py": ""},
            ["test: python -m unittest"],
        ),
        ({"manage.py": "", "blog/tests.py": UNITTEST_MODULE}, ["test: python manage.py test"]),
        (create_package_json(scripts={"test": "echo 'Error: no test specified'"}), []),
        (create_package_json(scripts=["nonsense"]), []),
        (
            create_package_json(devDependencies={"turbo": "2"})
            | {"turbo.json": '{"tasks": {"test": {}}}'},
            ["test: node_modules/.bin/turbo run test"],
        ),
        ({"Gemfile": "", "spec/a_spec.rb": ""}, ["test: bundle exec rspec"]),
        ({"Gemfile": "", "bin/rails": "", "test/a_test.rb": ""}, ["test: bin/rails test"]),
        ({"Gemfile": "", "test/fixture.rb": ""}, []),
        ({"phpunit.xml": ""}, ["test: phpunit"]),
        (
            {"A.sln": "", "A.csproj": "", "T/T.csproj": "Microsoft.NET.Test.Sdk"},
            ["test: dotnet test ./A.sln"],
        ),
        ({"A.csproj": "<Project/>"}, []),
        ({"CMakeLists.txt": "enable_testing()", "Makefile": "test:\n"}, ["test: make test"]),
        (create_package_json(devDependencies={"mocha": "12"}), ["test: node_modules/.bin/mocha"]),
        (create_package_json(scripts={"test": "jest"}) | {"bun.lock": ""}, ["test: bun run test"]),
        (create_package_json() | {"bun.lock": "", "a.test.ts": ""}, ["test: bun test"]),
        (
            create_package_json(scripts={"test": "jest", "lint": "eslint ."})
            | {"pnpm-lock.yaml": ""},
            ["lint: pnpm run lint", "test: pnpm test"],
        ),
        (
            create_package_json(
                packageManager="yarn@4.1.0", devDependencies={"typescript": "5", "vitest": "3"}
            )
            | {"tsconfig.json": '{"files": [], "references": [{"path": "app.json"}]}'},
            ["typecheck: yarn run tsc --noEmit -p app.json", "test: yarn run vitest"],
        ),
        (
            {"go.mod": "", "Makefile": "test:\n\tgo vet ./...\n"},
            ["lint: go vet ./...", "test: go test ./..."],
        ),
        (
            {"Cargo.toml": "[workspace.lints.clippy]"},
            ["lint: cargo clippy --workspace --all-targets", "test: cargo test --workspace"],
        ),
        (
            create_package_json(devDependencies={"@biomejs/biome": "2", "oxlint": "1"})
            | {"biome.json": "{}", ".oxlintrc.json": "{}"},
            ["lint: node_modules/.bin/oxlint", "lint: node_modules/.bin/biome lint ."],
        ),
        (
            create_package_json(devDependencies={"@biomejs/biome": "2", "oxlint": "1"})
            | {"biome.jsonc": '{"formatter": {}}'},
            ["lint: node_modules/.bin/biome check ."],
        ),
        ({"Gemfile": 'gem "rubocop"', ".rubocop.yml": ""}, ["lint: bundle exec rubocop"]),
        ({"Gemfile": 'gem "rails"', ".rubocop.yml": ""}, []),
        ({"pom.xml": "", "core/pom.xml": ""}, ["test: mvn -B test"]),
        ({"build.gradle.kts": "", "gradlew": ""}, ["test: ./gradlew test"]),
        ({"Makefile": "test := 1\ncheck: all\nlint:\n"}, ["lint: make lint", "test: make check"]),
        (
            {
                "api/go.mod": "",
                "examples/go.mod": "",
                "web/package.json": '{"scripts": {"test": "x"}}',
            },
            ["test: npm test (in web)", "test: go test ./... (in api)"],
        ),
    ],
)
def test_detects_commands_from_files(project, files, expected):
    assert detect_commands(project, files) == expected


@pytest.mark.parametrize(
    ("files", "setup", "test"),
    [
        (
            {"pyproject.toml": PYPROJECT, "requirements-dev.txt": ""},
            "python -m pip install 'pip>=25.1'"
            " && python -m pip install -e '.[test]' -r requirements-dev.txt"
            " --group typing mypy ruff pytest",
            "python -m pytest",
        ),
        (
            {"pyproject.toml": PYPROJECT, "uv.lock": ""},
            "(command -v uv || python -m pip install uv)"
            " && uv sync --frozen --inexact --extra test --group typing",
            "uv run --frozen python -m pytest",
        ),
        (
            create_package_json(scripts={"test": "x"}) | {"package-lock.json": ""},
            "npm ci",
            "npm test",
        ),
        (create_package_json(scripts={"test": "x"}), "npm install --no-package-lock", "npm test"),
        (
            {"pyproject.toml": "[tool.poetry.group.qa]\noptional=true\ndependencies.pytest='*'"},
            "(command -v poetry || python -m pip install poetry)"
            " && poetry install --all-extras --with qa",
            "poetry run python -m pytest",
        ),
    ],
)
def test_setup_installs_required_tools(project, files, setup, test):
    commands = detect_commands(project, files, with_setup=True, checkout=project.root)
    assert (commands[0], commands[-1]) == (f"setup: {setup}", f"test: {test}")


def test_portable_setup_installs_into_project_venv(project):
    assert detect_commands(project, {"requirements.txt": "pytest"}, with_setup=True) == [
        "setup: test -d .venv || (python3 -m venv .venv && echo '*' > .venv/.gitignore)",
        "setup: .venv/bin/python -m pip install -r requirements.txt pytest",
        'test: PATH="$PWD/.venv/bin:$PATH" python -m pytest',
    ]


def test_prefers_virtual_environment_to_package_manager(project, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    project.write({".venv/bin/pytest": "", ".gitignore": ".venv"})
    files = {"pyproject.toml": "[tool.pytest]\n[tool.ruff]", "poetry.lock": ""}
    assert detect_commands(project, files, checkout=project.root) == [
        "lint: poetry run ruff check .",
        "test: .venv/bin/python -m pytest",
    ]


def test_detects_project_in_last_of_many_directories(project):
    files = {f"part{n:03}/notes.txt": "" for n in range(250)} | {"zebra/go.mod": "module z\n"}

    assert detect_commands(project, files) == ["test: go test ./... (in zebra)"]


@pytest.mark.parametrize(
    ("replacement", "expected"),
    [("../shared", ("/api/", "/shared/", "/core/")), ("../", ()), ("../absent", ("/api/",))],
)
def test_project_is_checked_when_a_path_dependency_changes(replacement, expected):
    files = {
        "api/go.mod": f"module api\nreplace shared => {replacement}\n",
        "shared/go.mod": "module shared\nreplace core => ../core\nreplace api => ../api\n",
        "core/go.mod": "module core\n",
    }
    commands = detect_toolchain(MemoryTree(files), REGISTRY, with_setup=False)
    assert {command.paths for command in commands if command.cwd == "api"} == {expected}
