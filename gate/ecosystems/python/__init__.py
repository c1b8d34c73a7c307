"""Python: pytest and unittest; pip, uv and Poetry."""

from gate.ecosystems.python import (
    ci_setup,
    commands,
    comparison,
    declarations,
    import_resolver,
    language,
    linters,
    lock_formats,
    manifests,
    output,
    sandbox,
    scripts,
    settings,
    test_runners,
)
from gate.model.roles import FilePatterns
from gate.plugins.coverage import ImportCoverage
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.library_syntax import LibrarySyntax

PYTHON = Ecosystem(
    name="python",
    languages=(language.PYTHON,),
    detect_commands=commands.detect_commands,
    scripts=scripts.SCRIPTS,
    manifest_parsers=manifests.PARSERS,
    lock_files=manifests.LOCK_FILES,
    lock_formats=lock_formats.LOCK_FORMATS,
    import_resolver=import_resolver.PythonResolver,
    launcher_words=("python", "python3", "m", "uv", "poetry", "run"),
    import_coverage=ImportCoverage(
        source_path=r"\.py$",
        package_stem="__init__",
        omit_setting=r"coverage\.(?:run|report)\.omit",
        include_setting=r"coverage\.\w+\.(?:include|all)",
        omit_option=r"omit",
        settings_option=r"cov-config|rcfile",
        settings_name=".coveragerc",
        script_names=("tox.ini", "noxfile.py"),
        exclusion=r"(?i:pragma[: ]\s*no\s*cover)",
    ),
    declaration_finder=declarations.PythonFinder,
    test_runners=(test_runners.PythonTestRunner(),),
    linters=linters.LINTERS,
    output_dialect=output.OUTPUT_DIALECT,
    settings=settings.SETTINGS,
    sandbox=sandbox.SANDBOX,
    comparison=comparison.COMPARISON,
    ci_setups=(ci_setup.CI_SETUP,),
    library_syntax=LibrarySyntax(
        export=r"(?m)^(?:(?:async )?def|class) [^\W_]",
        # pytest imports every module with a test name, which runs its top-level statements.
        test_code=(
            r"(?m)pytest|unittest|doctest|hypothesis|\.test\b|(?i:mock|fixture)|assert|TestCase"
            r"|\b(?:def (?:test|describe_)|class (?:Test|Describe)|setattr\b|sys\.modules)"
            r"|^(?!(?:import|from|def|class|async|if TYPE_CHECKING)\b|\w+ *[:=])"
            r"(?:(?:if|for|while|with|try)\b.*:|[\w.]+[(\[]|\w+\.[\w.]+ *=)"
        ),
    ),
    file_patterns=FilePatterns(
        source_extensions=("py", "pyi", "pyx"),
        test_modules=(r"test_[^/]*\.py", r"tests\.py", r"[^/]*_(?:tests?|spec)\.py"),
        test_support=(r"conftest\.py",),
        test_settings=(
            r"\.?pytest\.(?:ini|toml)",
            r"tox\.ini",
            r"setup\.cfg",
            r"pyproject\.toml",
            r"noxfile\.py",
        ),
        manifests=manifests.PATTERNS,
        lock_files=(r"pylock[^/]*\.toml",),
        generated=(r"[^/]*_pb2(?:_grpc)?\.pyi?",),
        installed=(r"(?:\.?venv|__pycache__|[^/]*\.egg-info)/.*",),
    ),
)
