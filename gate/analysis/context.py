"""The input of every analyzer, and the cached results that several analyzers use."""

from collections.abc import Callable
from functools import cache, cached_property

from msgspec import Struct, field

from gate.analysis.imports.environment import ImportEnvironment
from gate.analysis.references.index import ReferenceIndex, TreeSymbols
from gate.analysis.run_evidence import RunEvidence
from gate.analysis.tests.test_changes import TestChanges, match_tests
from gate.model.change import Change
from gate.model.policy import Policy
from gate.model.roles import FileRoles
from gate.model.runs import ExecutionResults
from gate.model.task import Boundary, Task
from gate.model.tree import FileTree
from gate.plugins.declarations import ProjectSources
from gate.plugins.registry import Registry
from gate.plugins.source_file import SourceFile
from gate.syntax.index import SyntaxIndex
from gate.task.formats import TaskFormats


class AnalysisContext(Struct, frozen=True, kw_only=True, dict=True):
    registry: Registry
    task_formats: TaskFormats
    change: Change
    index: SyntaxIndex
    policy: Policy
    task: Task | None = None
    boundary: Boundary = field(default_factory=Boundary)
    description: str = ""
    runs: ExecutionResults = field(default_factory=ExecutionResults)

    @property
    def roles(self) -> FileRoles:
        return self.registry.roles

    @cached_property
    def test_changes(self) -> TestChanges:
        return match_tests(self.change, self.index)

    @cached_property
    def evidence(self) -> RunEvidence:
        return RunEvidence(self.change, self.index, self.runs)

    @cached_property
    def base_imports(self) -> ImportEnvironment:
        return ImportEnvironment(self.change.base, self.registry, self.index.get_outline)

    @cached_property
    def head_imports(self) -> ImportEnvironment:
        old_paths = [file.old.path for file in self.change.files if file.old]
        return ImportEnvironment(self.change.head, self.registry, self.index.get_outline, old_paths)

    @cached_property
    def parse_head_file(self) -> Callable[[str], SourceFile | None]:
        """A cached parser for the head's files. `index` retains outlines, but no syntax trees."""
        return self.head_sources.parse_file

    @cached_property
    def base_sources(self) -> ProjectSources:
        return self._create_sources(self.change.base, self.base_imports)

    @cached_property
    def head_sources(self) -> ProjectSources:
        return self._create_sources(self.change.head, self.head_imports)

    @cached_property
    def references(self) -> ReferenceIndex:
        base = TreeSymbols(self.base_sources, self.index)
        head = TreeSymbols(self.head_sources, self.index)
        return ReferenceIndex(self.change, self.index, base, head)

    def is_task_file(self, path: str) -> bool:
        task_files = self.task.source_files if self.task else ()
        return self.task_formats.is_task_file(path) or path in task_files

    def list_changed_code(self) -> list[str]:
        """List the changed files that can affect the project's behavior."""
        code = filter(self.roles.is_code, self.change.by_path)
        shared_policies = self.policy.extended_paths
        return [path for path in code if not (self.is_task_file(path) or path in shared_policies)]

    def _create_sources(self, tree: FileTree, imports: ImportEnvironment) -> ProjectSources:
        return ProjectSources(
            tree=tree,
            roles=self.roles,
            parse_file=cache(lambda path: self.registry.parse_file(path, tree.read_text(path))),
            find_files_containing=cache(tree.find_files_containing),
            resolve_import=cache(imports.resolve_import),
        )
