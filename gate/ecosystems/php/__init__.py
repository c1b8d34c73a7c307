"""PHP: PHPUnit and Composer."""

from gate.ecosystems.php import commands, language, sandbox, scripts, test_runners
from gate.model.roles import FilePatterns
from gate.plugins.ci_setup import CiSetup
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.scripts import prefer_declared_commands

PHP = Ecosystem(
    name="php",
    languages=(language.PHP,),
    detect_commands=prefer_declared_commands(commands.detect_commands),
    scripts=scripts.SCRIPTS,
    test_runners=(test_runners.PhpUnitRunner(),),
    sandbox=sandbox.SANDBOX,
    ci_setups=(CiSetup("php|composer", dependent_tool_pattern="pest|phpunit"),),
    file_patterns=FilePatterns(
        source_extensions=("php",),
        test_modules=(r"[^/]*(?:Tests?|IT|TestCase)\.php",),
        test_settings=(r"phpunit(?:\.dist)?\.xml(?:\.dist)?",),
        manifests=(r"composer\.json",),
    ),
)
