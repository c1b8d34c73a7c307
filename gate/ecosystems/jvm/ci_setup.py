"""Provide a JDK, Maven and Gradle."""

from gate.model.tree import FileTree
from gate.plugins.ci_setup import CiSetup, SetupAction
from gate.plugins.project import Project
from gate.plugins.runtime_versions import VersionSources

_DEFAULT_VERSION = 21
"""The newest release that most Gradle wrappers and annotation processors in use accept."""
_VERSION_SOURCES = VersionSources(
    ("java",), (".java-version",), "actions/setup-java", "java-version", 1
)


def _select_version(project: Project) -> int:
    version = (_VERSION_SOURCES.find_series(project) or (_DEFAULT_VERSION,))[0]
    return 8 if version == 1 else version  # Java 8 is also called 1.8


def _format_step(tree: FileTree) -> str:
    revision = "d1374f8ac74474200d16ef8ecee22c7ae7a51880 # v6.3.0"
    version = str(_select_version(Project(tree)))
    step = SetupAction("java", revision, version, (".java-version",)).format_step(tree)
    return f"{step}    distribution: temurin\n"


def _list_packages(project: Project) -> list[str]:
    """A build tool shares the JDK's environment, because it would otherwise install another JDK."""
    packages = [f"openjdk={_select_version(project)}"]
    if project.has_any("pom.xml"):
        return [*packages, "maven"]
    return packages if project.has_any("gradlew") else [*packages, "gradle"]


CI_SETUP = CiSetup("java|mvnw?|gradlew?", _format_step, list_packages=_list_packages)
