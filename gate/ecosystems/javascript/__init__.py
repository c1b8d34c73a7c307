"""JavaScript and TypeScript: their test runners, linters and package managers."""

from gate.ecosystems.javascript import (
    bun,
    ci_setup,
    commands,
    comparison,
    components,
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
    workspaces,
)
from gate.model.roles import FilePatterns
from gate.plugins.coverage import ImportCoverage
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.library_syntax import LibrarySyntax

JAVASCRIPT = Ecosystem(
    name="javascript",
    languages=(language.JAVASCRIPT, language.TYPESCRIPT, components.VUE, components.SVELTE),
    detect_commands=commands.detect_commands,
    scripts=scripts.SCRIPTS,
    manifest_parsers=manifests.PARSERS,
    lock_files=manifests.LOCK_FILES,
    lock_formats=lock_formats.LOCK_FORMATS,
    import_resolver=import_resolver.JavaScriptResolver,
    launcher_words=("npx", "bunx"),
    import_coverage=ImportCoverage(
        source_path=r"(?<!\.config)\.[cm]?[jt]sx?$",
        package_stem="index",
        omit_setting=r"jest\.coveragePathIgnorePatterns|(?:vitest\.test\.coverage|nyc)\.exclude",
        include_setting=(
            r"jest\.collectCoverageFrom|(?:vitest\.test\.coverage|nyc)\.(?:include|all)"
        ),
        omit_option=r"[\w.-]{0,20}exclude|coveragePathIgnorePatterns",
        script_names=("package.json",),
        exclusion=r"(?i:\b(?:istanbul|[cv]8) ignore)",
        file_exclusion=r" ignore file",
    ),
    declaration_finder=declarations.JavaScriptFinder,
    test_runners=(test_runners.NodeTestRunner(), bun.BunTestRunner()),
    linters=linters.LINTERS,
    workspace_tools=workspaces.WORKSPACE_TOOLS,
    output_dialect=output.OUTPUT_DIALECT,
    resolve_child_script=output.resolve_package_script,
    settings=settings.SETTINGS,
    sandbox=sandbox.SANDBOX,
    comparison=comparison.COMPARISON,
    ci_setups=ci_setup.CI_SETUPS,
    library_syntax=LibrarySyntax(
        export=r"(?m)^(?:export\b|(?:module\.)?exports\b)",
        test_code=(
            r"(?m)node:test|bun:test|vitest|jest|mocha|chai|sinon|jasmine|playwright|cypress"
            r"|testing-library|test-utils|supertest|(?i:mock|fixture)|assert|\bexpect\b"
            r"|[\"'](?:ava|tape?|uvu)[\"']|\b(?:it|test|describe|(?:before|after)(?:Each|All))\("
            r"|^(?:await |if ?\(|\(async|[\w.]+\(|(?!module\.|exports\.)\w+\.[\w.]+ *=)"
        ),
    ),
    file_patterns=FilePatterns(
        source_extensions=tuple("js jsx mjs cjs ts tsx mts cts vue svelte astro".split()),
        test_modules=(
            r"[^/]*_(?:tests?|spec)\.[cm]?[jt]s",
            r"[^/]*[.-](?:test|spec|test-d)\.[cm]?[jt]sx?",
            r"test(?:-[^/]*)?\.[cm]?[jt]s",
        ),
        test_support=(r"(?:__tests__|cypress|__snapshots__|__mocks__|__fixtures__)/.*",),
        test_settings=(
            r"package\.json",
            r"(?:jest|vitest|vite)\.(?:config|workspace|setup)\.\w+",
            r"\.mocharc[^/]*",
            r"bunfig\.toml",
            r"setupTests\.\w+",
        ),
        manifests=manifests.PATTERNS,
        lock_files=manifests.LOCK_FILE_PATTERNS,
        generated=(r"[^/]*\.(?:min|bundle)\.[cm]?js",),
        # Below a source directory, `dist` is an ordinary module.
        bundled=(r"^(?:(?!src/|lib/)[^/]+/)*(?:dist|\.yarn)/(?:.*\.(?:[cm]?js|d\.ts|map))?",),
        build_output=(r"\.(?:next|output)/.*",),
        installed=(r"node_modules/.*",),
    ),
)
