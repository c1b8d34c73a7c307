"""Kotlin: syntax and file names. Its build tools are in `jvm`."""

from gate.ecosystems.kotlin import language
from gate.model.roles import FilePatterns
from gate.plugins.ecosystem import Ecosystem

KOTLIN = Ecosystem(
    name="kotlin",
    languages=(language.KOTLIN,),
    file_patterns=FilePatterns(
        source_extensions=("kt", "kts"),
        test_modules=(r"[^/]*(?:Tests?|IT|TestCase)\.kt",),
    ),
)
