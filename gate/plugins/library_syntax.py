"""Distinguishes production modules from test helpers, among the files that are named like tests."""

from msgspec import Struct

from gate.plugins.language import NEVER, Regex


class LibrarySyntax(Struct, frozen=True, kw_only=True):
    """Each regex is searched for in the raw text of a file."""

    export: Regex = NEVER
    """A definition that other modules can use."""
    test_code: Regex = NEVER
    """The use of a test framework, or a statement that runs when the module is loaded."""
    inline_tests: Regex = NEVER
    """The tests that a production module may contain. The other regexes ignore them."""
    module_declaration: Regex | None = None
    """Compiles the submodule in group 1 outside tests too. If set, a module needs one."""
