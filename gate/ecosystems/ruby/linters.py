"""RuboCop. Its default output has the generic form `path:line:column: message`."""

from gate.plugins.tools import Autofix, Linter

_AUTOFIX_OPTIONS = (
    "-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all "
    "--safe-auto-correct --fix-layout --disable-uncorrectable --auto-gen-config --regenerate-todo"
)

LINTERS = (
    Linter(
        names=("rubocop",),
        # `bundle exec` puts its own directory before the shim on `PATH`, so it needs a shim too.
        autofixes=tuple(
            Autofix(command, remove=tuple(_AUTOFIX_OPTIONS.split()))
            for command in ("rubocop", "bundle exec rubocop")
        ),
        crash_patterns=(r"An error occurred while \S+ cop was inspecting",),
    ),
)
