"""Read a policy from another repository, for `extends`."""

import base64
import os
from functools import cache
from urllib.parse import quote

from gate.model.policy import PolicyLocation, RemotePolicyReader
from gate.support.errors import GateError
lazy from gate.github.client import ApiError, Client

_DEFAULT_API_URL = "https://api.github.com"


def create_policy_reader(api_url: str, token: str, token_source: str) -> RemotePolicyReader:
    """`token_source` tells the user where to provide a token."""

    @cache
    def read_policy(location: PolicyLocation) -> bytes:
        client = Client(api_url.rstrip("/"), "", location.repository, token)
        try:
            file = client.get(f"contents/{quote(location.path)}", ref=location.ref)
        except ApiError as error:
            hint = f" For a private repository, set {token_source}." if error.is_denied else ""
            raise GateError(f"{error}{hint}") from error
        # A file of over 1 MB has empty content, which would be read as an empty policy.
        if not isinstance(file, dict) or file.get("encoding") != "base64":
            raise GateError("It is not a file of at most 1 MB.")
        return base64.b64decode(file["content"])

    return read_policy


def create_local_policy_reader() -> RemotePolicyReader:
    api_url = os.environ.get("GITHUB_API_URL") or _DEFAULT_API_URL
    token = os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN", "")
    return create_policy_reader(api_url, token, token_source="`GH_TOKEN`")
