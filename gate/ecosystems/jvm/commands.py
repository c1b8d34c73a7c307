"""Detects the commands of a Maven or Gradle project."""

from collections.abc import Iterator

from gate.model.policy import Command
from gate.plugins.project import Project

_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


def detect_commands(project: Project) -> Iterator[Command]:
    if project.has_any("pom.xml"):
        yield Command("test", f"{'./mvnw' if project.has_any('mvnw') else 'mvn'} -B test")
    elif project.has_any(*_GRADLE_FILES):
        yield Command("test", f"{'./gradlew' if project.has_any('gradlew') else 'gradle'} test")
