"""The `dependency-added` rule."""

import re

from gate.model.facts.imports import DependencyChange, DependencyChangeKind
from gate.model.findings import Level
from gate.rules.dependencies import evaluate
from tests.support.memory import create_facts

POM = "<project><dependencies>{}</dependencies>{}</project>"
MAVEN_DEPENDENCY = "<dependency><groupId>org.a</groupId><artifactId>{}</artifactId></dependency>"
REPOSITORY = "<repositories><repository><url>https://a.example</url></repository></repositories>"
GO_MOD = "module a\n\nrequire (\n\ta.example/old{} v1.0.0\n{})\n"

# Each manifest in the base, after edits that add no dependency, and after edits that add some.
BASE, NOTHING_ADDED, DEPENDENCIES_ADDED = range(3)
CASES = {
    "pyproject.toml": (
        "[project]\ndependencies = ['PyYAML']",
        "[dependency-groups]\ndev = ['pyyaml>=6']",
        "[project]\ndependencies = ['Arrow[a]>1']\n[tool.poetry.group.a.dependencies]\nrich = '1'",
    ),
    "a/requirements.txt": ("old==1\n", "# new\n-e .\nold==2\n", "old\nhttpx ; os_name == 'nt'\n"),
    "a/setup.py": ("setup()", "setup(packages=['a'])", "setup(install_requires=['attrs>=1'])"),
    "a/setup.cfg": ("", "[options]\npackages = a", "[options]\ninstall_requires =\n  six\n"),
    "a/Pipfile": ("", "[requires]\npython_version = '3'", "[packages]\nbleach = '*'"),
    "package.json": (
        '{"dependencies": {"old": "1"}}',
        '{"devDependencies": {"old": "2", "own": "workspace:*"}}',
        '{"dependencies": {"@a/pad": "1"}, "scripts": {"postinstall": "node x.js"}}',
    ),
    "a/yarn.lock": (
        'resolved "https://usual.example/a.tgz"',
        'resolved "https://usual.example/b.tgz"',
        'resolved "https://mirror.example/a.tgz"',
    ),
    "b/package-lock.json": (
        '{"resolved":"https://usual.example/a.tgz"}',
        '{"resolved":"https://usual.example/b.tgz"}',
        '{"resolved":"https://other.example/a.tgz"}',
    ),
    "go.mod": (
        GO_MOD.format("", ""),
        GO_MOD.format("/v2", "\ta.example/deep v1.0.0 // indirect\n"),
        GO_MOD.format("", "\ta.example/new v1.0.0\n") + "replace a.example/old => ../fork\n",
    ),
    "Cargo.toml": (
        "[dependencies]\nold = '1'",
        "[dependencies]\nalias = {package = 'old'}\nown = {path = 'own'}",
        "[dev-dependencies]\nrand = '1'\n[patch.crates-io]\nlibc = {git = 'https://a.example'}",
    ),
    "pom.xml": (
        POM.format(MAVEN_DEPENDENCY.format("old"), ""),
        POM.format(MAVEN_DEPENDENCY.format("old"), "<name>a</name>"),
        POM.format(MAVEN_DEPENDENCY.format("new"), REPOSITORY),
    ),
    "build.gradle": ("", "// api 'org.b:none:1'\napi 'org.a:old:2'", "api('org.b:new:1')"),
}


def get_reported_names(project, **inputs):
    findings = project.check("--no-run", policy={"toolchain": {}}, **inputs)["findings"]
    return [
        (finding["path"], *re.findall("`(.*?)`", finding["message"]))
        for finding in findings
        if finding["rule"] == "dependency-added"
    ]


def get_files(version):
    return {path: texts[version] for path, texts in CASES.items()}


def test_reports_new_packages_and_sources(project):
    project.start(get_files(BASE)).commit(get_files(DEPENDENCIES_ADDED))

    assert set(get_reported_names(project)) == {
        ("pyproject.toml", "arrow"),
        ("pyproject.toml", "rich"),
        ("a/requirements.txt", "httpx"),
        ("a/setup.py", "attrs"),
        ("a/setup.cfg", "six"),
        ("a/Pipfile", "bleach"),
        ("package.json", "@a/pad"),
        ("package.json", "postinstall"),
        ("a/yarn.lock", "mirror.example"),
        ("b/package-lock.json", "other.example"),
        ("go.mod", "a.example/new"),
        ("go.mod", "a.example/old"),
        ("Cargo.toml", "rand"),
        ("Cargo.toml", "libc"),
        ("pom.xml", "org.a:new"),
        ("pom.xml", "https://a.example"),
        ("build.gradle", "org.b:new"),
    }


def test_ignores_new_versions_moves_and_local_packages(project):
    project.start(get_files(BASE)).commit(get_files(NOTHING_ADDED))

    assert get_reported_names(project) == []


def test_ignores_package_named_in_task(project):
    project.start().commit({"requirements.txt": "python_dateutil\narrow\n"})

    names = get_reported_names(project, task={"task_goal": "Parse dates with Python-Dateutil."})

    assert names == [("requirements.txt", "arrow")]


def test_new_lock_file_host_requires_review():
    kind = DependencyChangeKind.NEW_LOCK_FILE_HOST
    change = DependencyChange(kind, "yarn.lock", "mirror.example", "mirror.example")

    [finding] = evaluate(create_facts(dependency_changes=(change,)))

    assert (finding.level, finding.fingerprint_key) == (Level.REVIEW, "mirror.example")
