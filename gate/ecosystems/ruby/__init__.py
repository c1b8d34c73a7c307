"""Ruby: RSpec, Minitest, RuboCop and Bundler."""

from gate.ecosystems.ruby import (
    ci_setup,
    commands,
    language,
    linters,
    sandbox,
    scripts,
    settings,
    test_runners,
)
from gate.model.roles import FilePatterns
from gate.plugins.comparison import ComparisonSupport
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.scripts import prefer_declared_commands
from gate.plugins.tools import OutputDialect

RUBY = Ecosystem(
    name="ruby",
    languages=(language.RUBY,),
    detect_commands=prefer_declared_commands(commands.detect_commands),
    scripts=scripts.SCRIPTS,
    test_runners=(test_runners.RSpecRunner(), test_runners.MinitestRunner()),
    linters=linters.LINTERS,
    settings=settings.SETTINGS,
    output_dialect=OutputDialect(
        missing_executable_patterns=(r"bundler: command not found: (\S+)",),
        trailer_patterns=("Install missing gem executables",),
        junit_file_extensions=("rb",),
    ),
    sandbox=sandbox.SANDBOX,
    comparison=ComparisonSupport(build_scripts=("Rakefile",), recipe_files={"rake": ("Rakefile",)}),
    ci_setups=(ci_setup.CI_SETUP,),
    file_patterns=FilePatterns(
        source_extensions=("rb", "rake", "ru"),
        test_modules=(
            r"[^/]*_(?:tests?|spec)\.rb",
            r"tests?/(?:.*/)?(?:test|spec)_(?!helper)[^/]*\.rb",
        ),
        test_settings=(r"\.rspec", r"Rakefile"),
        manifests=(r"Gemfile",),
    ),
)
