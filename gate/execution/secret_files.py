"""Loads the secrets that a checkout's commands can read: the environment and untracked files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gate.git.repository import Repository
from gate.git.submodules import open_initialized_submodules
from gate.plugins.registry import Registry
from gate.support.config_files import flatten_config, parse_commented_json
from gate.support.documents import MAX_BYTES, decode_leniently
from gate.support.secrets.environment import SecretValue, extract_secrets, get_environment_secrets

# Exclude patterns for `git ls-files`, where the last match wins.
_EXCLUDE_PATTERNS = (
    "*", "!*/", "!.env", "!.env[._-]*", "!.envrc*", "!*.env", "*.example", "*.sample", "*.template",
)  # fmt: skip
_INHERITED_NAMES = (".env", ".envrc", ".flaskenv")
_HOME_NAMES = (
    ".aws/credentials", ".docker/config.json", ".git-credentials", ".netrc", ".npmrc", ".pypirc",
    ".yarnrc.yml",
)  # fmt: skip
# In `.npmrc`, a registry's URL precedes the name: `//host/:_authToken=value`.
_ASSIGNMENT = r"""(?mx) ^[ \t]*+ (?: export[ \t]++ | //[^\s=]*: )?
    (?P<name>[\w.-]++) [ \t]*+ (?:=|:[ \t]) [ \t]*+
    (?: (?P<quote>["'`]) (?P<quoted> (?: \\(?s:.) | (?!(?P=quote))[^\\] )*+ ) (?P=quote)
      | (?P<unquoted> .* ) )"""
# The `netrc` module rejects unknown keywords such as `port`, and keeps one password for each host.
_NETRC_PASSWORD = r"""(?mx) ^[ \t]*+\#.*
    | (?<!\S) password \s++ (?: "(?P<quoted> (?:\\.|[^"\\])*+ )" | (?P<unquoted> \S++ ) )"""
_ESCAPE = r"""\\([nrt"'$\\])"""
_CONTROL_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t"}


def load_secrets(
    repository: Repository, registry: Registry, environment: Mapping[str, str]
) -> list[SecretValue]:
    """Return the secrets in `environment`, `repository`, its parents and the home directory."""
    secrets = list(get_environment_secrets(environment))
    stack_patterns = (p for e in registry.ecosystems for p in e.sandbox.secret_file_patterns)
    excludes = [f"--exclude={pattern}" for pattern in (*_EXCLUDE_PATTERNS, *stack_patterns)]
    # Loaders also search the parent directories.
    inherited = (parent / name for parent in repository.root.parents for name in _INHERITED_NAMES)
    home_directory = environment.get("HOME")
    home_files = [Path(home_directory, name) for name in _HOME_NAMES] if home_directory else []
    for path in (*_find_untracked_files(repository, excludes), *inherited, *home_files):
        # Opening a named pipe would block. An unreadable file is unreadable to the commands too.
        if path.is_file():
            with suppress(OSError), path.open("rb") as file:
                secrets += _parse_secrets(path, decode_leniently(file.read(MAX_BYTES)))
    return secrets


def _find_untracked_files(repository: Repository, excludes: Sequence[str]) -> Iterator[Path]:
    names = repository.run_fields("ls-files", "-z", "--others", *excludes)
    yield from (repository.root / name for name in names)
    for submodule in open_initialized_submodules(repository):
        yield from _find_untracked_files(submodule, excludes)


def _parse_secrets(path: Path, text: str) -> Iterator[SecretValue]:
    if path.name == ".netrc":
        return _parse_netrc_secrets(text)
    if path.name == ".git-credentials":  # one URL in each line
        return (
            s for url in text.split() for s in extract_secrets("url", url, include_random=False)
        )
    if path.suffix == ".json":
        return _parse_json_secrets(text)
    return parse_dotenv_secrets(text)


def _parse_json_secrets(text: str) -> Iterator[SecretValue]:
    # The commands cannot load invalid JSON either.
    with suppress(ValueError, RecursionError):
        for key, value in flatten_config(parse_commented_json(text)):
            yield from extract_secrets(key.removeprefix("."), value, include_random=False)


def _parse_netrc_secrets(text: str) -> Iterator[SecretValue]:
    for quoted, unquoted in re.findall(_NETRC_PASSWORD, text):
        password = unquoted or re.sub(r"\\(.)", r"\1", quoted)
        yield from extract_secrets("password", password, include_random=False)


def parse_dotenv_secrets(text: str) -> Iterator[SecretValue]:
    """Yield each interpretation of the secrets in `text`: loaders differ on escapes and `#`."""
    for match in re.finditer(_ASSIGNMENT, re.sub(r"\r\n?", "\n", text)):
        if match["quote"]:
            values = [match["quoted"], re.sub(_ESCAPE, _decode_escape, match["quoted"])]
        else:
            value = re.split(r"(?:^|\s)#", match["unquoted"])[0]
            values = [value, value.partition("#")[0]]
        for value in dict.fromkeys(values):
            yield from extract_secrets(match["name"], value, include_random=True)


def _decode_escape(match: re.Match[str]) -> str:
    return _CONTROL_CHARACTERS.get(match[1], match[1])
