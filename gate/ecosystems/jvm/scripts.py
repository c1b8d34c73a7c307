"""The test and lint goals of Maven and Gradle, as they appear in a project's scripts."""

from gate.plugins.scripts import KnownTool, ScriptSupport

# One call can name several goals, so every word must be known: `mvn test deploy` publishes.
_MAVEN_WORD = r"(?:-pl|-P|-f|--file|--projects|-T) \S+|-\S+|clean"
_GRADLE_WORD = r"(?:-x|--exclude-task) (?!test\b)\S+|-(?!x)\S+|clean"


def _create_pattern(program: str, word: str, goal: str) -> str:
    return rf"(?:{program})(?=.* (?:{goal})(?!\S))(?: (?:{goal}|{word})(?!\S))++$"


SCRIPTS = ScriptSupport(
    manifests=("pom.xml", "settings.gradle", "settings.gradle.kts"),
    tools=(
        KnownTool(
            "test",
            _create_pattern(r"mvn|\./mvnw", _MAVEN_WORD, "test|verify"),
            excluded_options=r"-DskipTests|-Dmaven\.test\.skip|-P ?\S*(?:release|native)\S*",
        ),
        KnownTool(
            "test",
            _create_pattern(
                r"gradle|\./gradlew", _GRADLE_WORD, r"(?:[\w-]*:)*test(?:\w*UnitTest)?"
            ),
            report_options="--scan",
        ),
    ),
)
