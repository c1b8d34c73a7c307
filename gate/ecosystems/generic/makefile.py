"""The commands that the targets of a Makefile run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import replace

from gate.analysis.settings.commands import split_recipe
from gate.model.scripts import UNKNOWN_VALUE, Invocation, Script
from gate.plugins.project import MAKEFILE_NAMES, Project
from gate.plugins.scripts import ScriptCatalog

_CHECK_TARGETS = (
    "test", "tests", "check", "lint", "vet", "typecheck", "type-check", "mypy", "format-check",
    "fmt-check", "check-format",
)  # fmt: skip
_MAX_EXPANSION_DEPTH = 5
_MAX_EXPANDED_LENGTH = 10_000
_ASSIGNMENT = r"(?:export +|override +)?([\w.-]+)\s*([:?+!]*)=\s*(.*)"
_RULE = r"([^\s:=#][^:=#]*)::?(?!=)([^#;=]*)(?:[#;].*)?"
_REFERENCE = r"\$(?:\(([\w.-]+)\)|\{([\w.-]+)\})"


class Makefile:
    """The rules and variables of a Makefile. Functions and conditionals are not evaluated."""

    def __init__(self, text: str) -> None:
        self.prerequisites: dict[str, list[str]] = {}
        self._recipes: defaultdict[str, list[str]] = defaultdict(list)
        self._variables = {"MAKE": "make", "CURDIR": ".", "PWD": "."}
        # An included file may define any variable. Otherwise an undefined one is empty.
        self._undefined_value = UNKNOWN_VALUE if re.search(r"(?m)^-?include ", text) else ""
        targets: list[str] = []
        for line in text.replace("\\\n", " ").split("\n"):
            if line.startswith("\t"):
                for target in targets:
                    self._recipes[target].append(line)
            elif match := re.fullmatch(_ASSIGNMENT, line.partition("#")[0].strip()):
                self._assign_variable(*match.groups())
            elif match := re.fullmatch(_RULE, line):
                targets = match[1].split()
                for target in targets:
                    self.prerequisites.setdefault(target, []).extend(match[2].split())

    def list_recipe_lines(self, target: str) -> Iterator[str]:
        """Yield the commands of `target`. A prerequisite becomes a call of `make`."""
        for name in self._expand_variables(" ".join(self.prerequisites[target])).split():
            if name in self.prerequisites:
                yield f"make {name}"
        for step in split_recipe(self._expand_variables("\n".join(self._recipes[target]))):
            command = step.text.replace("$$", "$")
            # A leading dash ignores the failure of the whole line.
            yield f"{{ {command}\n}} || true" if step.bypasses else command

    def _assign_variable(self, name: str, operator: str, value: str) -> None:
        if operator == "+":
            self._variables[name] = f"{self._variables.get(name, '')} {value}"
        else:
            self._variables.setdefault(name, UNKNOWN_VALUE if operator == "!" else value)

    def _expand_variables(self, text: str) -> str:
        def get_value(reference: re.Match[str]) -> str:
            return self._variables.get(reference[1] or reference[2], self._undefined_value)

        for _ in range(_MAX_EXPANSION_DEPTH):
            if len(text) < _MAX_EXPANDED_LENGTH:
                text = re.sub(rf"(?<!\$){_REFERENCE}", get_value, text)
        return text


def list_make_scripts(project: Project, _catalog: ScriptCatalog) -> Iterator[Script]:
    if name := project.find_first(*MAKEFILE_NAMES):
        targets = Makefile(project.read_text(name)).prerequisites
        path = project.resolve_path(name)
        for target in filter(targets.__contains__, _CHECK_TARGETS):
            yield Script(f"make {target}", path, f"{path}:{target}", project.directory)


def resolve_make_targets(invocation: Invocation, project: Project) -> list[Script] | None:
    if invocation.words[0] not in ("make", "gmake"):
        return None
    arguments = " ".join(invocation.words[1:])
    if directory := re.search(r"(?<!\S)(?:-C ?|--directory[= ])(\S+)", arguments):
        project = replace(project, directory=project.resolve_path(directory[1]))
        arguments = arguments.replace(directory[0], "")
    if not (name := project.find_first(*MAKEFILE_NAMES)) or re.search(r"(?<!\S)-f", arguments):
        return None
    words = arguments.split()
    overrides = [word for word in words if re.fullmatch(r"\w+=[^'\"]*", word)]
    makefile = Makefile("\n".join([*overrides, project.read_text(name)]))
    targets = [word for word in words if word in makefile.prerequisites]
    if not words:
        targets = [target for target in makefile.prerequisites if target[0] != "."][:1]
    source, working_directory = project.resolve_path(name), project.directory
    scripts = [
        invocation.create_child_script(line, source=source, directory=working_directory)
        for target in targets
        for line in makefile.list_recipe_lines(target)
    ]
    return scripts or None
