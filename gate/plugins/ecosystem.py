"""The definition of one stack: its languages, tools and file conventions."""

from collections.abc import Callable

from msgspec import Struct, field

from gate.model.roles import FilePatterns
from gate.model.runs import TestResult
from gate.model.tree import FileTree
from gate.plugins.ci_setup import CiSetup
from gate.plugins.comparison import ComparisonSupport
from gate.plugins.coverage import ImportCoverage
from gate.plugins.declarations import DeclarationFinder
from gate.plugins.import_resolver import ImportResolver
from gate.plugins.language import Language
from gate.plugins.library_syntax import LibrarySyntax
from gate.plugins.lock_formats import LockFormat
from gate.plugins.manifests import LockFiles, ManifestParser
from gate.plugins.sandbox import SandboxSupport
from gate.plugins.scripts import CommandDetector, ScriptSupport
from gate.plugins.settings import CheckSettings
from gate.plugins.tools import ChildScriptResolver, Linter, OutputDialect, TestRunner, WorkspaceTool

type TestNameMatcher = Callable[[str, TestResult, FileTree], bool]


class Ecosystem(Struct, frozen=True, kw_only=True):
    """The plugin for one stack. A field that keeps its default disables that capability."""

    name: str
    file_patterns: FilePatterns
    library_syntax: LibrarySyntax = field(default_factory=LibrarySyntax)
    languages: tuple[Language, ...] = ()
    detect_commands: CommandDetector = lambda _project: ()
    detect_fallback_commands: CommandDetector = lambda _project: ()
    """Commands at the repository root, for the stages that no `detect_commands` covers."""
    scripts: ScriptSupport = field(default_factory=ScriptSupport)
    ci_setups: tuple[CiSetup, ...] = ()
    test_runners: tuple[TestRunner, ...] = ()
    linters: tuple[Linter, ...] = ()
    workspace_tools: tuple[WorkspaceTool, ...] = ()
    output_dialect: OutputDialect = field(default_factory=OutputDialect)
    resolve_child_script: ChildScriptResolver = lambda _step, _process, _paths: None
    manifest_parsers: tuple[ManifestParser, ...] = ()
    lock_files: LockFiles = field(default_factory=LockFiles)
    lock_formats: tuple[LockFormat, ...] = ()
    import_resolver: type[ImportResolver] | None = None
    settings: CheckSettings = field(default_factory=CheckSettings)
    import_coverage: ImportCoverage | None = None
    declaration_finder: type[DeclarationFinder] = DeclarationFinder
    launcher_words: tuple[str, ...] = ()
    """Words such as `npx` that only launch a tool. Matching a claim to a command ignores them."""
    matches_qualified_test_name: TestNameMatcher = lambda _name, _result, _tree: False
    """Matches a task's test name to a result that omits its prefix, such as a crate name."""
    sandbox: SandboxSupport = field(default_factory=SandboxSupport)
    comparison: ComparisonSupport = field(default_factory=ComparisonSupport)
