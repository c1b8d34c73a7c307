"""Rust: Cargo and Clippy."""

from gate.ecosystems.rust import (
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
    test_names,
    test_runners,
)
from gate.model.roles import FilePatterns
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.library_syntax import LibrarySyntax
from gate.plugins.scripts import prefer_declared_commands

RUST = Ecosystem(
    name="rust",
    languages=(language.RUST,),
    detect_commands=prefer_declared_commands(commands.detect_commands),
    scripts=scripts.SCRIPTS,
    manifest_parsers=manifests.PARSERS,
    lock_files=manifests.LOCK_FILES,
    lock_formats=lock_formats.LOCK_FORMATS,
    import_resolver=import_resolver.RustResolver,
    matches_qualified_test_name=test_names.matches_qualified_name,
    declaration_finder=declarations.RustFinder,
    test_runners=(test_runners.CargoTestRunner(),),
    linters=linters.LINTERS,
    output_dialect=output.OUTPUT_DIALECT,
    settings=settings.SETTINGS,
    sandbox=sandbox.SANDBOX,
    comparison=comparison.COMPARISON,
    ci_setups=ci_setup.CI_SETUPS,
    library_syntax=LibrarySyntax(
        export=r"(?m)^(?:pub|impl)\b",
        test_code=r"#!?\[(?:[\w:]*test|cfg\([^\]#]*\btest\b)",
        inline_tests=r"(?ms)^#\[cfg\(test\)\]\s*mod \w+(?:;| \{.*)",
        # Only comments and attributes without `test` are between it and the previous item.
        module_declaration=(
            r"(?:\A(?://.*\n)*+|[;}] *(?://.{0,200}+)?\n)"
            r"(?:(?:#(?!.*test).*|//.*)?\n){0,100}+(?:pub\S* )?mod (\w+)(?=;)"
        ),
    ),
    file_patterns=FilePatterns(
        source_extensions=("rs",),
        test_modules=(r"[^/]*_tests?\.rs", r"tests?\.rs"),
        inline_tests=(r"[^/]*\.rs",),
        test_settings=(r"Cargo\.toml", r"\.cargo/config(?:\.toml)?", r"nextest\.toml"),
        manifests=manifests.PATTERNS,
    ),
)
