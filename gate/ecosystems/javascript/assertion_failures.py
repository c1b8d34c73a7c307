"""Tells a failed assertion from a crash, by a test's failure message and stack."""

import re

from gate.model.roles import FileRoles
from gate.model.runs import TestResult
from gate.plugins.path_resolver import PathResolver

_ASSERTION_MESSAGE = (
    r"(?:Assert(?:ion)?Error|TestingLibraryElementError)\b"
    # Supertest, Vitest's snapshots and promise matchers, and Bun's compared values.
    r"|Error: (?:expected |expect[(.]|Snapshot .*mismatched|promise resolved )"
    r"|Expected.*, Received|expect\("
)
_CRASH_MESSAGE = (
    # These assertions only pass on an error of the code under test.
    r".*(?:ifError got|Got unwanted (?:exception|rejection)|to not throw|\.not\.toThrow)"
    # This one checks only that a value exists.
    r"|.*expected (?:undefined|null) to be truthy"
)
_FRAME_FILE = r"(?m)^ +at (?:.*?\()?(?:file://)?([^()]+?):\d+:\d+\)?$"


def is_assertion_failure(test: TestResult, paths: PathResolver, roles: FileRoles) -> bool:
    if not re.match(_ASSERTION_MESSAGE, test.message) or re.match(_CRASH_MESSAGE, test.message):
        return False
    # An assertion in production code is a crash.
    files = (
        paths.get_relative_path(file) or file for file in re.findall(_FRAME_FILE, test.message)
    )
    path = next((file for file in files if file in paths.tree.paths), None)
    return path is None or path == test.suite or roles.is_test(path)
