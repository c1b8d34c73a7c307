"""Conventions that all stacks share, and the file names of stacks without their own directory."""

from gate.ecosystems.generic import commands, comparison, declarations, output, scripts, settings
from gate.model.roles import FilePatterns
from gate.plugins.ci_setup import CiSetup
from gate.plugins.coverage import ImportCoverage
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.sandbox import SandboxSupport

_SOURCE_EXTENSIONS = (
    "m mm swift pl pm lua r R jl dart ex exs erl hs ml clj cljs cljc elm rkt scm lisp zig nim cr "
    "coffee pyx cu f90 pas tcl gd hx sol sh bash zsh ps1 sql"
)
_SECRET_FILE_PATTERNS = tuple(
    f"!*{word}*.{extension}"
    for word in ("secret", "credential")
    for extension in ("json", "toml", "yml", "yaml", "ini", "cfg", "conf", "properties")
)

GENERIC = Ecosystem(
    name="generic",
    detect_fallback_commands=commands.detect_make_commands,
    scripts=scripts.SCRIPTS,
    import_coverage=ImportCoverage(script_names=("Makefile", "justfile")),
    declaration_finder=declarations.GenericFinder,
    output_dialect=output.OUTPUT_DIALECT,
    resolve_child_script=output.resolve_make_recipe,
    settings=settings.SETTINGS,
    sandbox=SandboxSupport(
        cache_directories=(r"\.\w+[-_]?cache", r"\.git", r"bazel-[^/]*"),
        build_output=(r"(?:_?build|dist|out|obj)/.*", r"[^/]*\.(?:so|dylib|dll|o|a|wasm)"),
        tool_output=(r"[^/]*\.log", r"(?:junit[^/]*|coverage|test-?results?)\.xml"),
        secret_file_patterns=(
            *_SECRET_FILE_PATTERNS,
            "!*.local.json",
            "!local.*.json",
            "!local.json",
            "!*.tfvars",
            "!.netrc",
            ".*cache/",  # such as `.mypy_cache`, which has a `secrets.data.json`
        ),
        serial_tools=("make",),
    ),
    comparison=comparison.COMPARISON,
    ci_setups=(CiSetup("make"),),
    file_patterns=FilePatterns(
        source_extensions=tuple(_SOURCE_EXTENSIONS.split()),
        test_modules=(
            r"[^/]*_(?:tests?|spec|unittest)\.(?:exs|dart|lua|clj|zig|nim|sh)",
            r"test[-_][^/]*\.(?:lua|[rR]|jl|nim)",
            r"[^/]*\.(?:bats|feature)",
            r"t/.*\.t",
            r"[^/]*(?:Tests?|IT|TestCase)\.swift",
        ),
        test_support=(
            r"(?:tests?|spec|e2e|testdata|test[-_](?:data|utils|helpers))/.*",
            r"[^/]*\.(?:snap|golden|ambr|approved\.\w+)",
        ),
        inline_tests=(r"[^/]*\.(?i:feature|bats|t)",),
        test_settings=(r"(?:GNUm|M|m)akefile", r"[jJ]ustfile"),
        build_output=(r"dist/.*", r"^(?:build|out)/.*"),
        lock_files=(r"[^/]*\.lock(?:b|file)?",),
    ),
)
