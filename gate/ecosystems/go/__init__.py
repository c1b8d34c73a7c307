"""Go: `go test`, `go vet` and modules."""

from gate.ecosystems.go import (
    ci_setup,
    commands,
    declarations,
    import_resolver,
    language,
    linters,
    lock_formats,
    manifests,
    output,
    scripts,
    settings,
    test_runners,
)
from gate.ecosystems.go.sandbox import SANDBOX
from gate.model.roles import FilePatterns
from gate.plugins.comparison import ComparisonSupport
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.scripts import prefer_declared_commands

GO = Ecosystem(
    name="go",
    languages=(language.GO,),
    detect_commands=prefer_declared_commands(commands.detect_commands),
    scripts=scripts.SCRIPTS,
    manifest_parsers=manifests.PARSERS,
    lock_files=manifests.LOCK_FILES,
    lock_formats=lock_formats.LOCK_FORMATS,
    import_resolver=import_resolver.GoResolver,
    declaration_finder=declarations.GoFinder,
    test_runners=(test_runners.GoTestRunner(),),
    linters=linters.LINTERS,
    output_dialect=output.OUTPUT_DIALECT,
    settings=settings.SETTINGS,
    sandbox=SANDBOX,
    comparison=ComparisonSupport(global_effects=(r"func (?:TestMain|init)\(",)),
    ci_setups=ci_setup.CI_SETUPS,
    file_patterns=FilePatterns(
        source_extensions=("go",),
        test_modules=(r"[^/]*_test\.go",),
        generated=(r"[^/]*\.pb(?:\.gw)?\.go",),
        manifests=manifests.PATTERNS,
        lock_files=(r"go(?:\.work)?\.sum",),
    ),
)
