"""Linux's Landlock, with which an unprivileged thread limits itself and its descendants."""

import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
lazy import ctypes

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_CREATE_RULESET_VERSION = 1
_RULE_PATH_BENEATH, _RULE_PORT = 1, 2
_PR_SET_NO_NEW_PRIVS = 38
_MIN_ABI_VERSION = 2
"""An older Landlock denies every move of a file to another directory."""
_WRITE_FILE_ACCESS = 1 << 1
_MODIFY_DIRECTORY_ACCESS = 0b11_1111_1111_0000
"""Removing, creating and moving any kind of file."""
_REFER_ACCESS = 1 << 13
_TRUNCATE_ACCESS, _TRUNCATE_ABI_VERSION = 1 << 14, 3
_CONNECT_ACCESS, _CONNECT_ABI_VERSION = 1 << 1, 4


def is_supported() -> bool:
    return _get_abi_version() >= _MIN_ABI_VERSION


def can_limit_connections() -> bool:
    return _get_abi_version() >= _CONNECT_ABI_VERSION


@cache
def _get_abi_version() -> int:
    if sys.platform == "linux":
        with suppress(OSError):
            return _call_libc("syscall", _CREATE_RULESET, 0, 0, _CREATE_RULESET_VERSION)
    return 0


def create_write_ruleset() -> int:
    """Return the descriptor of a ruleset that denies all writes until `allow_writes` is called."""
    return _create_ruleset(_get_file_access() | _MODIFY_DIRECTORY_ACCESS, 0)


def allow_writes(ruleset: int, path: Path) -> None:
    """Allow writing to the file `path`, or any change below the directory `path`."""
    _add_path_rule(ruleset, path, _get_file_access() | (_MODIFY_DIRECTORY_ACCESS * path.is_dir()))


@cache
def get_port_ruleset(*allowed_ports: range) -> int:
    """Return the descriptor of a ruleset that denies other TCP connections. It is never closed."""
    # Once files are restricted, each ruleset must allow moving them to another directory.
    ruleset = _create_ruleset(_REFER_ACCESS, _CONNECT_ACCESS)
    _add_path_rule(ruleset, Path("/"), _REFER_ACCESS)
    # Landlock has no port ranges. This takes 0.2 s, and several times that with `_call_libc`.
    syscall = _load_libc().syscall
    for port in chain(*allowed_ports):
        syscall(_ADD_RULE, ruleset, _RULE_PORT, struct.pack("=QQ", _CONNECT_ACCESS, port), 0)
    return ruleset


def restrict_thread(rulesets: Iterable[int]) -> None:
    """Apply `rulesets` to the calling thread, and to the processes that it starts."""
    for ruleset in rulesets:
        _call_libc("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _call_libc("syscall", _RESTRICT_SELF, ruleset, 0)


def _get_file_access() -> int:
    return _WRITE_FILE_ACCESS | (_TRUNCATE_ACCESS * (_get_abi_version() >= _TRUNCATE_ABI_VERSION))


def _create_ruleset(file_access: int, network_access: int) -> int:
    attributes = struct.pack("=QQ", file_access, network_access)
    return _call_libc("syscall", _CREATE_RULESET, attributes, len(attributes), 0)


def _add_path_rule(ruleset: int, path: Path, access: int) -> None:
    descriptor = os.open(path, os.O_PATH)
    try:
        rule = struct.pack("=Qi", access, descriptor)
        _call_libc("syscall", _ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
    finally:
        os.close(descriptor)


@cache
def _load_libc() -> ctypes.PyDLL:
    """Unlike `CDLL`, it keeps the GIL, for which each of many short calls would otherwise wait."""
    return ctypes.PyDLL(None, use_errno=True)


def _call_libc(function: str, *arguments: int | bytes) -> int:
    values = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = getattr(_load_libc(), function)(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}({arguments[0]!r}) failed")
    return result
