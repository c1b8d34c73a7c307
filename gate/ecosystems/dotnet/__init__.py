"""C# and the other .NET languages."""

from gate.ecosystems.dotnet import ci_setup, commands, language, test_runners
from gate.model.roles import FilePatterns
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.sandbox import SandboxSupport

DOTNET = Ecosystem(
    name="dotnet",
    languages=(language.CSHARP,),
    detect_commands=commands.detect_commands,
    test_runners=(test_runners.DotnetTestRunner(),),
    sandbox=SandboxSupport(
        runtimes=("dotnet",),
        cache_directories=(r"(?:bin|obj)/(?:Debug|Release)", "TestResults"),
        serial_tools=("dotnet",),
    ),
    ci_setups=(ci_setup.CI_SETUP,),
    file_patterns=FilePatterns(
        source_extensions=("cs", "fs", "vb"),
        test_support=(r"(?:[^/]*\.\w*Tests?|[^/]*\.Specs|(?:Unit|Integration)?Tests)/.*",),
        generated=(r"[^/]*\.(?:[dD]esigner|g|g\.i|generated)\.cs",),
        test_modules=(r"[^/]*(?:Tests?|IT|TestCase)\.cs",),
        test_settings=(r"[^/]*\.runsettings", r"xunit\.runner\.json"),
    ),
)
