"""Java and the other JVM languages: Maven and Gradle."""

from gate.ecosystems.jvm import (
    ci_setup,
    commands,
    declarations,
    import_resolver,
    language,
    lock_formats,
    manifests,
    output,
    scripts,
    settings,
    test_runners,
)
from gate.model.roles import FilePatterns
from gate.plugins.comparison import ComparisonSupport
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.sandbox import SandboxSupport
from gate.plugins.scripts import prefer_declared_commands

JVM = Ecosystem(
    name="jvm",
    languages=(language.JAVA,),
    detect_commands=prefer_declared_commands(commands.detect_commands),
    scripts=scripts.SCRIPTS,
    manifest_parsers=manifests.PARSERS,
    lock_files=manifests.LOCK_FILES,
    lock_formats=lock_formats.LOCK_FORMATS,
    import_resolver=import_resolver.JavaResolver,
    declaration_finder=declarations.JavaFinder,
    test_runners=(test_runners.JvmTestRunner(),),
    output_dialect=output.OUTPUT_DIALECT,
    settings=settings.SETTINGS,
    sandbox=SandboxSupport(
        runtimes=("java",),
        cache_directories=(r"\.gradle", "target"),
        build_output=(r"[^/]*\.(?:class|jar)",),
        secret_file_patterns=("target/",),
        serial_tools=("mvnw?", "gradlew?"),
    ),
    comparison=ComparisonSupport(build_scripts=(r"pom\.xml", r"build\.gradle.*")),
    ci_setups=(ci_setup.CI_SETUP,),
    file_patterns=FilePatterns(
        source_extensions=("java", "scala", "groovy"),
        test_modules=(r"[^/]*(?:Tests?|IT|TestCase)\.scala",),
        test_support=(r"src/(?:\w+Test|testFixtures|it)/.*",),
        production=(r"src/main/(?:java|kotlin|scala|groovy|resources|webapp|proto)/.*",),
        test_settings=(
            r"pom\.xml",
            r"\.mvn/[^/]*\.config",
            r"build\.gradle(?:\.kts)?",
            r"junit-platform\.properties",
        ),
        manifests=manifests.PATTERNS,
    ),
)
