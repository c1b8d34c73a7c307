"""Fixtures that install a test runner in `project`, before its first commit.

Each returns the test command if the gate cannot detect it.
"""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.project import FAST_PYTEST_VARIABLE
from tests.support.tools import find_debian_path, link_node_modules

GRADLE_BUILD = """apply plugin: 'java'
dependencies {{ testImplementation files('{jars}/junit4.jar', '{jars}/hamcrest.jar') }}
"""
# These JVMs spend most of their time loading classes, and exit before optimization would pay off.
JAVA_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.x</version></dependency></dependencies>
<build><plugins>{plugins}</plugins></build></project>
"""
PHPUNIT_SETTINGS = """<phpunit><testsuites><testsuite name="all"><directory>tests</directory>
</testsuite></testsuites></phpunit>
"""
# Debian's PHPUnit finds its classes on the include path, and predates PHP's latest deprecations.
PHPUNIT_PROGRAM = """#!/usr/bin/env php
<?php
error_reporting(E_ALL & ~E_DEPRECATED);
set_include_path('{libraries}');
require 'PHPUnit/Autoload.php';
PHPUnit\\TextUI\\Command::main();
"""
DOTNET_VARIABLES = {
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_NOLOGO": "true",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "true",
    "DOTNET_TieredPGO": "0",
    "MSBUILDDISABLENODEREUSE": "1",
}


@pytest.fixture(autouse=True)
def default_pytest_settings(isolated_environment, monkeypatch):
    monkeypatch.delenv(FAST_PYTEST_VARIABLE)


@pytest.fixture
def node_modules(project):
    link_node_modules(project)


@pytest.fixture
def jest(project):
    link_node_modules(project, "jest")


@pytest.fixture
def mocha(project):
    link_node_modules(project, "mocha")


@pytest.fixture
def vitest(project):
    link_node_modules(project, "vitest")


@pytest.fixture
def java(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", JAVA_OPTIONS)
    monkeypatch.delenv("JAVA_HOME", raising=False)


@pytest.fixture
def maven(project, java, tmp_path):
    libraries = find_debian_path("share/maven-repo", "mvn", "debian-java")
    plugins = ""
    for name in ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin"):
        # Debian has one version of each plugin, which need not be Maven's default.
        version = max((libraries / "org/apache/maven/plugins" / name).glob("*.*.*")).name
        plugins += f"<plugin><artifactId>{name}</artifactId><version>{version}</version></plugin>"
    project.write({"pom.xml": POM.format(plugins=plugins)})
    project.run_shell(f"cp -Rs {libraries} {tmp_path}/libraries")  # Maven writes beside them
    return f"mvn -B -o -Dmaven.repo.local={tmp_path}/libraries test"


@pytest.fixture
def gradle(project, java, tmp_path):
    jars = find_debian_path("share/java", "gradle", "debian-java")
    project.write({"build.gradle": GRADLE_BUILD.format(jars=jars)})
    launcher = f"gradle --offline -g {tmp_path}/home"
    # The gate would terminate a daemon that one of its commands started.
    project.run_shell(f"{launcher} help")
    yield f"{launcher} test"
    project.run_shell(f"{launcher} --stop")


@pytest.fixture
def rspec(monkeypatch):
    gems = find_debian_path("share/rubygems-integration/all", "ruby")
    monkeypatch.setenv("GEM_PATH", f"{gems}{os.pathsep}")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{find_debian_path('bin', 'ruby')}")


@pytest.fixture
def phpunit(project):
    """Lay out `vendor` as Composer does."""
    libraries = find_debian_path("share/php", "php")
    project.write(
        {
            "composer.json": "{}",
            "phpunit.xml.dist": PHPUNIT_SETTINGS,
            "vendor/bin/phpunit": PHPUNIT_PROGRAM.format(libraries=libraries),
            "vendor/composer/autoload_real.php": "",
        }
    )
    (project.root / "vendor/bin/phpunit").chmod(0o755)


@pytest.fixture
def dotnet(project, monkeypatch, tmp_path):
    """The SDK has VSTest but no test framework, so the project contains a minimal adapter."""
    for name, value in {**DOTNET_VARIABLES, "DOTNET_CLI_HOME": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    shutil.copytree(Path(__file__).parent / "dotnet/project", project.root, dirs_exist_ok=True)
