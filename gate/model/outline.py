"""The definitions, tests and imports of a source file, as language-independent data."""

from collections.abc import Callable
from enum import Enum, IntEnum, StrEnum, auto
from typing import Literal, NamedTuple

from msgspec import Struct

NO_PARSER = "no parser for its language"
"""The reason why a source file in an unsupported language has no outline."""

type DefinitionKind = Literal["function", "method", "class", "type", "module", "variable"]
type ImportForm = Literal["import", "require", "reexport", "static", "use", "mod", "extern-crate"]


class Definition(Struct, frozen=True):
    """A function, method, class, type or module-level variable."""

    name: str
    kind: DefinitionKind
    lines: range
    scope: tuple[str, ...] = ()
    """The enclosing classes, modules or functions, outermost first."""
    is_stub: bool = False
    """Its body is a placeholder, and nothing marks it as abstract."""
    is_noop: bool = False
    """Its body is empty, or only returns an empty value, and it is not abstract."""
    body_line: int | None = None
    """The line at which a function's body starts. Its parameters do not extend beyond it."""

    @property
    def is_function(self) -> bool:
        return self.kind in ("function", "method")


class Import(Struct, frozen=True):
    module: str
    """As written. A qualified name is split: its last segment is in `names`."""
    names: tuple[str, ...]
    """Without aliases. `*` means all names, and `default` the default export."""
    lines: range
    form: ImportForm = "import"
    optional: bool = False
    """Guarded by `try` or a condition."""
    type_only: bool = False
    dynamic: bool = False
    scope: tuple[str, ...] = ()
    """The enclosing inline modules, outermost first."""

    @property
    def line(self) -> int:
        return self.lines.start


class AssertionStrength(IntEnum):
    """How precisely an assertion specifies a value."""

    PRESENCE = auto()
    """Any value, or any error."""
    PROPERTY = auto()
    """Truthiness, a range or containment."""
    VALUE = auto()


class AssertionDefect(StrEnum):
    """Why an assertion or a test cannot fail. Messages show the value after `cannot fail:`."""

    CONSTANT = "it asserts a constant"
    SELF_COMPARISON = "it compares a value with itself"
    ALWAYS_TRUE = "it is always true"
    NEVER_TRUE = "its condition is never true"
    TUPLE = "it asserts a tuple, which is always true"
    NO_MATCHER = "it has no matcher"
    MATCHER_NOT_CALLED = "its matcher is never called"
    NOT_AWAITED = "it is not awaited"
    FAILURE_CAUGHT = "its failure is caught and ignored"
    PANIC_RECOVERED = "a preceding panic is recovered and ignored"
    DEAD_BRANCH = "it is in a branch that never runs"
    AFTER_RETURN = "the test returns before it"
    EMPTY_TEST = "it is empty"


class Assertion(Struct, frozen=True):
    text: str
    """Normalized, without its failure message."""
    line: int
    strength: AssertionStrength = AssertionStrength.VALUE
    tolerance: float = 0
    defect: AssertionDefect | None = None
    guard: str = ""
    """The header of an enclosing `if` that has no `else`."""


class MarkerEffect(Enum):
    """How an annotation or a call changes the way a test runs."""

    SKIP = auto()
    CONDITIONAL_SKIP = auto()
    PLATFORM_SKIP = auto()
    EXPECT_FAILURE = auto()
    FOCUS = auto()
    RETRY = auto()


class TestMarker(NamedTuple):
    text: str
    line: int
    effect: MarkerEffect


class TestBody(Struct, frozen=True):
    names: frozenset[str]
    """All identifiers."""
    calls: frozenset[str]
    """The last segment of each callee: `total` for `cart.total(x)`."""
    literals: tuple[str, ...]
    """Includes those in parameter tables. Excludes the title, docstrings and messages."""
    assertions: tuple[Assertion, ...]
    markers: tuple[TestMarker, ...]
    parameter_sets: tuple[str, ...]
    """The normalized rows of its parameter tables."""
    asserted_values: tuple[str, ...]
    """The normalized values that it binds to the names that its assertions use."""
    defects: tuple[AssertionDefect, ...]
    """Empty unless the whole test cannot fail."""


class Title(NamedTuple):
    """The title of a test or a suite, as its runner reports it."""

    literals: tuple[str, ...]
    """The known parts. Between two of them is a value that is computed at run time."""

    @property
    def is_computed(self) -> bool:
        return len(self.literals) > 1

    @property
    def literal_length(self) -> int:
        return sum(map(len, self.literals))

    def matches(self, text: str) -> bool:
        if not self.is_computed:
            return text == self.literals[0]
        first, *inner, last = self.literals
        if not text.startswith(first):
            return False
        remainder = text.removeprefix(first)
        for literal in filter(None, inner):
            _, found, remainder = remainder.partition(literal)
            if not found:
                return False
        return remainder.endswith(last)


class TestCase(Struct, frozen=True):
    name: str
    """The function's name, or the source of the title given to `it`. Fingerprints contain it."""
    lines: range
    """Includes its annotations and the comment directly above it."""
    scope: tuple[str, ...]
    """The enclosing classes, modules or suite titles, outermost first."""
    outer_markers: tuple[TestMarker, ...]
    """The markers outside its body, including inherited ones."""
    text: str
    """The source of its parameter tables, parameters and body."""
    read_body: Callable[[], TestBody]
    titles: tuple[Title, ...] = ()
    """If a call declares it, the title of each suite in `scope`, and then its own."""
    wrapper_titles: tuple[Title, ...] = ()
    """The titles of the other calls around it, such as a project's own wrapper of `describe`."""

    @property
    def body(self) -> TestBody:
        """Reading this may parse the file again, unless the change edited the test."""
        return self.read_body()

    @property
    def names(self) -> frozenset[str]:
        return self.body.names

    @property
    def markers(self) -> tuple[TestMarker, ...]:
        return self.outer_markers + self.body.markers

    @property
    def assertion_texts(self) -> tuple[str, ...]:
        return tuple(assertion.text for assertion in self.body.assertions)

    @property
    def skip_markers(self) -> tuple[str, ...]:
        """The text of each marker that can skip it or expects it to fail."""
        excluded = (MarkerEffect.FOCUS, MarkerEffect.RETRY)
        return tuple(marker.text for marker in self.markers if marker.effect not in excluded)


class Outline(Struct, frozen=True):
    language: str
    definitions: tuple[Definition, ...] = ()
    tests: tuple[TestCase, ...] = ()
    helpers: tuple[TestCase, ...] = ()
    """The other functions in a test file."""
    test_regions: tuple[range, ...] = ()
    """The lines of test code inside a production file."""
    imports: tuple[Import, ...] = ()
    exports: frozenset[str] | None = None
    """The names that other modules can import, or None if they are not statically known."""
    package: str = ""
    error_line: int | None = None
    """The line of the first syntax error. If set, the other fields may be incomplete."""
