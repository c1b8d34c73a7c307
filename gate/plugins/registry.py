"""Lookups over all ecosystems. The pipeline creates the registry and passes it down."""

import re
from collections.abc import Sequence
from copy import copy

from gate.model.policy import Command
from gate.model.roles import FileRoles, compile_path_predicate
from gate.plugins.ci_setup import CiSetup
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.language import Language
from gate.plugins.library_syntax import LibrarySyntax
from gate.plugins.scripts import ScriptCatalog
from gate.plugins.settings import SettingsCatalog
from gate.plugins.source_file import SourceFile, parse_source


class Registry:
    def __init__(self, ecosystems: Sequence[Ecosystem]) -> None:
        self.ecosystems = tuple(ecosystems)
        self.roles = FileRoles(ecosystem.file_patterns for ecosystem in ecosystems)
        cache_patterns = (p for stack in ecosystems for p in stack.sandbox.cache_directories)
        self.is_tool_cache = compile_path_predicate(*cache_patterns)
        self.test_runners = [
            runner for ecosystem in ecosystems for runner in ecosystem.test_runners
        ]
        self.linters = [linter for ecosystem in ecosystems for linter in ecosystem.linters]
        self.workspace_tools = [tool for e in ecosystems for tool in e.workspace_tools]
        self.output_dialects = [ecosystem.output_dialect for ecosystem in ecosystems]
        self.settings = SettingsCatalog([ecosystem.settings for ecosystem in ecosystems])
        self.scripts = ScriptCatalog([ecosystem.scripts for ecosystem in ecosystems])
        self.languages = {
            language.name: language for ecosystem in ecosystems for language in ecosystem.languages
        }
        self._languages_by_extension = {
            extension: language
            for language in self.languages.values()
            for extension in language.parsers
        }

    def with_roles(self, roles: FileRoles) -> Registry:
        registry = copy(self)
        registry.roles = roles
        return registry

    def get_language(self, path: str) -> Language | None:
        """Return the language of the file at `path`, or None if the gate has no parser for it."""
        return self._languages_by_extension.get(path[path.rfind(".") :])

    def get_library_syntax(self, path: str) -> LibrarySyntax:
        extension = path.rpartition(".")[2]
        ecosystems = (e for e in self.ecosystems if extension in e.file_patterns.source_extensions)
        return next((ecosystem.library_syntax for ecosystem in ecosystems), LibrarySyntax())

    def find_ci_setups(self, commands: Sequence[Command]) -> list[CiSetup]:
        return [s for e in self.ecosystems for s in e.ci_setups if s.is_needed_by(commands)]

    def find_provider(self, program: str) -> CiSetup | None:
        """Return the setup that installs `program`, or None if it is a project's dependency."""
        setups = (setup for ecosystem in self.ecosystems for setup in ecosystem.ci_setups)
        return next((s for s in setups if re.fullmatch(s.tool_pattern, program)), None)

    def parse_file(self, path: str, text: str) -> SourceFile | None:
        """Parse `text`. Return None if it is too long, or if `path` has no known language."""
        if language := self.get_language(path):
            return parse_source(path, text, language, is_test_file=self.roles.is_test(path))
        return None
