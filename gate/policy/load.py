"""Selects the policy that applies. A pull request cannot choose its policy."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from copy import replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from gate.model.change import Change
from gate.model.policy import CustomRule, Policy, PolicyLocation, RemotePolicyReader
from gate.model.tree import FileReader
from gate.policy.location import resolve_location
from gate.policy.parse import MAX_EXTENDED_POLICIES, parse_policy, parse_settings
from gate.support.documents import get_mapping, read_file
from gate.support.errors import GateError

POLICY_FILES = (".gate.yml", ".gate.yaml", "pyproject.toml")


class PolicyLoader(Struct, frozen=True):
    rule_ids: Collection[str]
    validate_pattern: Callable[[CustomRule], None]
    """Raises GateError if the `pattern` of a custom rule is not valid in its language."""
    read_remote: RemotePolicyReader | None

    def load_file(self, path: Path, files: FileReader) -> Policy:
        """`files` has the policies that `path` extends."""
        if policy := self._parse(read_file(path), str(path), files):
            return policy
        raise GateError(f"{path} has no [tool.gate] table.")

    def load_replacement(self, path: Path, files: FileReader, base_tip: FileReader) -> Policy:
        """Load `path` like `load_file`, with a notice if `base_tip` has a different policy."""
        policy = self.load_file(path, files)
        replaced = find_policy_path(base_tip)
        settings = parse_settings(read_file(path), str(path))
        if not replaced or read_raw_policy(base_tip, replaced) == settings:
            return policy
        notice = (
            f"`{path}` replaces the repository's own policy: nothing in the base's `{replaced}` "
            "applies. To combine two policies, use `extends`."
        )
        return replace(policy, notices=(*policy.notices, notice))

    def load_if_valid(self, base_tip: FileReader, path: str | None = None) -> Policy | None:
        """Return None if the policy is missing or invalid, which `load_from_base` handles."""
        with suppress(GateError):
            return self._load_first(base_tip, (path,) if path else POLICY_FILES)
        return None

    def load_from_base(self, change: Change, path: str | None = None) -> Policy:
        """Load the policy at the tip of the base branch, from `path` or from a default path."""
        paths = (path,) if path else POLICY_FILES
        try:
            policy = self._load_first(change.base_tip, paths)
        except GateError as error:
            return self._create_repair_policy(change, paths, error)
        if policy:
            return policy
        if added := find_policy_path(change.head, paths):
            notice = (
                f"`{added}` does not apply until it is on {change.base_name}. "
                f"Try it with `gate check --policy {added}`."
            )
            return Policy(notices=(notice,))
        if path:
            raise GateError(f"There is no policy in `{path}` on {change.base_name}.")
        return Policy()

    def _create_repair_policy(
        self, change: Change, paths: tuple[str, ...], error: GateError
    ) -> Policy:
        """Return the policy for a change that only repairs the base's, else raise `error`."""
        extended = list(_iter_extended_locations(change.base_tip, paths))
        extended_paths = tuple(location.path for location in extended if not location.repository)
        if not change.files or not set(change.by_path) <= {*paths, *extended_paths}:
            raise GateError(
                f"{error}\nThis is the policy on {change.base_name}. "
                "Fix it in a pull request that changes nothing else."
            ) from error
        self._load_first(change.head, paths)  # an invalid fix raises its own error
        notice = (
            f"The policy on `{change.base_name}` is invalid. This pull request changes only "
            "that file, so it was checked with the default policy."
        )
        return Policy(
            extended_paths=extended_paths,
            # The shared policy may require approval, and may be unreadable only temporarily.
            borderline="approve" if extended else "allow",
            notices=(notice,),
        )

    def _load_first(self, files: FileReader, paths: tuple[str, ...]) -> Policy | None:
        for path in paths:
            if (data := files.read(path)) is not None:
                return self._parse(data, path, files)
        return None

    def _parse(self, data: bytes, path: str, files: FileReader) -> Policy | None:
        read_extended = partial(self._read_extended, files)
        if not (policy := parse_policy(data, path, self.rule_ids, read_extended)):
            return None
        try:
            for rule in policy.custom_rules:
                if rule.pattern:
                    self.validate_pattern(rule)
        except GateError as error:
            raise GateError(f"{path}: {error}") from error
        return policy

    def _read_extended(self, files: FileReader, location: PolicyLocation) -> bytes | None:
        if location.repository:
            return self.read_remote(location) if self.read_remote else None
        return files.read(location.path)


def find_policy_path(files: FileReader, paths: tuple[str, ...] = POLICY_FILES) -> str | None:
    return next((path for path in paths if read_raw_policy(files, path) is not None), None)


def read_raw_policy(files: FileReader, path: str) -> Any:
    """Return the unvalidated settings in `path`, its bytes if it does not parse, or None."""
    data = files.read(path)
    try:
        return None if data is None else parse_settings(data, path)
    except GateError:
        return data


def _iter_extended_locations(files: FileReader, paths: tuple[str, ...]) -> Iterator[PolicyLocation]:
    """Follow `extends` from an invalid policy, as far as `files` allows."""
    path = find_policy_path(files, paths)
    with suppress(GateError):
        for _ in range(MAX_EXTENDED_POLICIES):
            if not (extends := path and get_mapping(read_raw_policy(files, path)).get("extends")):
                return
            yield (location := resolve_location(str(extends)))
            path = None if location.repository else location.path
