"""Ruby's tools, as they appear in a project's scripts."""

from gate.plugins.scripts import KnownTool, ScriptSupport

_FORMAT_OPTIONS = r"(?:-f|--format|-o|--out)[= ]\S+"

SCRIPTS = ScriptSupport(
    manifests=("Gemfile",),
    tools=(
        KnownTool("test", r"(?:bundle exec |bin/)rspec", report_options=_FORMAT_OPTIONS),
        KnownTool(
            "lint",
            r"(?:bundle exec |bin/)(?:rubocop|standardrb)",
            excluded_options=r"-[aAx]|--auto-?correct\S*",
            report_options=_FORMAT_OPTIONS,
        ),
    ),
)
