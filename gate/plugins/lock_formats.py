"""How an ecosystem compares a manifest's requirements with a lock file."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct
lazy import tomli

from gate.support.config_files import get_table
from gate.support.documents import decode_leniently
from gate.support.errors import GateError

type Specifiers = frozenset[str]
"""The version constraints that a manifest has for one package. Empty if it does not require it."""


class Requirements(Struct, frozen=True):
    specifiers: Mapping[str, Specifiers]
    package: str = ""
    """The name of the package that the manifest describes."""
    version: str = ""


class LockFile(Struct, frozen=True, dict=True):
    path: str
    data: bytes
    base_data: bytes | None
    """The content on the base. None if this is the base's version."""
    member_directory: str
    """The manifest's directory, relative to the lock file. Empty if they are the same."""
    requirements: Requirements

    @property
    def is_updated(self) -> bool:
        return self.base_data not in (None, self.data)

    @cached_property
    def text(self) -> str:
        """The content, with LF line endings and without trailing spaces."""
        return "".join(f"{line.rstrip()}\n" for line in decode_leniently(self.data).split("\n"))

    @cached_property
    def document(self) -> dict[str, Any]:
        """The parsed JSON or TOML. `load_config` has a size limit that lock files often exceed."""
        try:
            return get_table((json if self.path.endswith(".json") else tomli).loads(self.text))
        except (ValueError, RecursionError) as error:
            raise GateError(f"{self.path}: {error}") from error


type RequirementCheck = Callable[[str, Specifiers], bool]
"""Returns whether a lock file agrees with the specifiers of a package."""


class LockFormat(Struct, frozen=True, kw_only=True):
    name: str
    manifest_name: str
    """A regex for the name of the manifests that it locks."""
    parse_requirements: Callable[[bytes, str], Requirements]
    """Takes a manifest's content and path. Raises `GateError` if the content is invalid."""
    create_check: Callable[[LockFile], RequirementCheck | None]
    """Returns None if the lock file does not cover the manifest. It can raise `GateError`."""
    update_command: str
    records_own_version: bool = False
    """Whether the tool rejects the lock file after the version of the package itself changes."""
