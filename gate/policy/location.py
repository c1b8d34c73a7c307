"""Resolves the value of `extends`."""

import posixpath
import re

from gate.model.policy import PolicyLocation
from gate.support.errors import GateError

# A path may have a directory such as `@acme/`, which is no ref.
_REMOTE = re.compile(r"(\w[\w-]*/[\w.-]+)/([^@]*[^@/])@(\S+)")


def resolve_location(extends: str, referrer: PolicyLocation | None = None) -> PolicyLocation:
    """A plain path is relative to the root of the repository that has `referrer`."""
    if match := _REMOTE.fullmatch(extends):
        location = PolicyLocation(path=match[2], repository=match[1], ref=match[3])
    else:
        location = (referrer or PolicyLocation(""))._replace(path=extends)
    path = posixpath.normpath(location.path)
    if path.split("/")[0] in ("", ".", "..") or location.repository.endswith(("/.", "/..")):
        raise GateError("Expected a path inside the repository, or OWNER/REPO/PATH@REF.")
    return location._replace(path=path)
