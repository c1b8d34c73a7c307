"""Selects the secret values from environment variables, by name and by content."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_SECRET_NAME = re.compile(
    r"passw(?:or)?d|passphrase|passcode|secret|token|credential|webhook|authorization"
    r"|(?:(?<!by)(?<!com)pass|(?<!mon)(?<!hot)(?<!config_)keys?|auth|_pwd)(?![a-z])"
    r"|(?<![a-z])(?:pat|pw|psw|psk|pin|creds?|jwt|bearer|cookie|salt|pepper|sig)(?![a-z])"
)
# `TOKEN_FILE` and `AUTH_USER` configure a secret and do not contain one.
_METADATA_NAME = re.compile(
    r"_(?:file|path|dir|sock|ur[il]|endpoint|host|domain|email|user(?:name)?|name|id|type|mode"
    r"|method|provider|backend|algorithm|prefix|region|issuer|audience|scopes?|ttl|timeout"
    r"|count|limit|length|rate|pass_?through)$"
    r"|_(?:max|min|num)_(?:\w+_)?tokens$"
    r"|_(?:sort|cache|primary|foreign|partition|routing|idempotency)_keys?$"
)
_NON_SECRET_VALUE = re.compile(
    r"(?i:true|false|none|null|(?:en|dis)abled|required|optional|default|localhost|production"
    r"|development|staging|testing|password|postgres|changeme)"
    r"|\d{1,5}|\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\$\{\w+\}|\$[A-Z_]+|\$\(.*\)"
)
_PATH = re.compile(r"(?:~|\.{1,2})?/[\w.@ /-]*|[\w./-]+\.(?:pem|key|crt|json|p12|ya?ml|txt)")
_URL = re.compile(r"[\w+:.-]{1,40}://")
_URL_PASSWORD = re.compile(
    r"://[^\s:/]{0,100}:(?!\d+/)((?:(?!://)\S){1,500})@|^[^\s:/]+:(\S{1,500})@(?:tcp|unix)\("
)
_PARAMETER = re.compile(r"""(?<![\w.-])([\w.-]++)=(?:'([^']*)'|"([^"]*)"|([^\s&;]+))""")
_RANDOM_TOKEN = re.compile(r"(?<![^\W_])(?=[^\W_]*?\d)(?=\d*+[A-Za-z])[^\W_]{12,}")
_SINGLE_TOKEN = re.compile(r"[\w+/=-]{16,}")
_PEM_BOUNDARY = re.compile(r"-----(?:BEGIN|END) [A-Z0-9 ]+-----")


class SecretValue(Struct, frozen=True):
    variable_name: str
    value: str


def get_environment_secrets(environment: Mapping[str, str]) -> tuple[SecretValue, ...]:
    return tuple(
        secret
        for name, value in sorted(environment.items())
        if name != "PWD"  # the working directory, although the name matches `_SECRET_NAME`
        for secret in extract_secrets(name, value, include_random=False)
    )


def extract_secrets(name: str, value: str, *, include_random: bool) -> list[SecretValue]:
    """With `include_random`, a random-looking `value` is a secret under any `name`."""
    parts = _extract_parts(name, value, include_random)
    return [SecretValue(name, part) for part in parts if part and not _is_non_secret_value(part)]


def _extract_parts(name: str, value: str, include_random: bool) -> Iterator[str]:
    """Yield the secret parts: only the credentials of a URL, connection string or JSON object."""
    value = value.strip()
    if fields := _parse_json_fields(value):
        for key, text in fields:
            yield from _extract_parts(f"{name}_{key}", text, include_random)
        return
    for password in _find_connection_passwords(value):
        yield from (password, unquote(password))

    name = _normalize_name(name)
    is_sensitive = bool(_SECRET_NAME.search(name))
    if url := _URL.match(value):
        authority, _, path = value[url.end() :].partition("/")
        yield from _RANDOM_TOKEN.findall(authority.rpartition("@")[0])
        if is_sensitive:
            yield from filter(_RANDOM_TOKEN.search, re.split(r"[/?&=]", path))
    elif _is_secret_name(name):
        yield _PEM_BOUNDARY.sub("", value).strip()
        if credentials := re.fullmatch(r"(?:[\w.@-]+:|(?i:basic|bearer|token) )(\S+)", value):
            yield credentials[1]
    elif (is_sensitive or include_random) and _is_random(value):
        yield value


def _find_connection_passwords(value: str) -> Iterator[str]:
    for match in _URL_PASSWORD.finditer(value):
        yield match[1] or match[2]
    for key, *alternatives in _PARAMETER.findall(value):
        if _is_secret_name(_normalize_name(key)):
            yield "".join(alternatives)


def _parse_json_fields(value: str) -> list[tuple[str, str]]:
    """Return the string fields, at any depth, if `value` is a JSON object."""
    if not value.startswith("{"):
        return []
    pairs: list[tuple[str, Any]] = []
    try:
        json.loads(value, object_pairs_hook=pairs.extend, strict=False)
    except ValueError, RecursionError:
        return []
    return [
        (key, item)
        for key, field in pairs
        for item in (field if isinstance(field, list) else [field])
        if isinstance(item, str)
    ]


def _normalize_name(name: str) -> str:
    """Return `name` in lower snake case with a leading underscore."""
    return "_" + re.sub(r"\W", "_", _CAMEL_CASE_BOUNDARY.sub("_", name)).lower()


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _METADATA_NAME.search(name)


def _is_random(value: str) -> bool:
    return bool(_SINGLE_TOKEN.fullmatch(value) and _RANDOM_TOKEN.search(value))


def _is_non_secret_value(value: str) -> bool:
    # Base64 can start with a slash too, but has far more upper-case letters than a path.
    is_path = _PATH.fullmatch(value) and sum(map(str.isupper, value)) <= 2 + len(value) // 10
    return bool(is_path or _NON_SECRET_VALUE.fullmatch(value))
