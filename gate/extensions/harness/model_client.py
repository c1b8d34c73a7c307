"""Sends a prompt to a model through the OpenAI-compatible or the Anthropic API."""

import json
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import requests

from gate.model.policy import ModelReviewConfig
from gate.support.documents import JSON_STRUCTURE_ERRORS
from gate.support.http import Retrier, TransientError, create_session

_MAX_OUTPUT_TOKENS = {"openai": 4096, "anthropic": 16_000}
"""Reasoning tokens count toward the limit, and many Claude models use them by default."""
_MAX_RESPONSE_BYTES = 1024 * 1024

_BASE_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com/v1"}
_ENDPOINTS = {"openai": "/chat/completions", "anthropic": "/messages"}
_TRUNCATION_ERROR = (
    "the response was truncated at the output token limit, which includes reasoning."
)
_ERRORS_BY_STOP_REASON = {
    "length": _TRUNCATION_ERROR,
    "max_tokens": _TRUNCATION_ERROR,
    "model_context_window_exceeded": "the context window is full. Lower `review.max_tokens`.",
    "refusal": "the model refused the request.",
    "schema_enforcement_failed": "the model's output did not match the schema.",
}
_RETRYABLE_STATUSES = (429, 500, 502, 503, 504, 529)
_RETRY_DELAYS = (1.0, 4.0)


class ModelError(Exception):
    """The model gave no usable response. `status` is the HTTP status, if that is the cause."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Prompt(NamedTuple):
    instructions: str
    content: str
    schema: Mapping[str, Any]
    unbounded_schema: Mapping[str, Any]
    """`schema` without `maxItems` and `maxLength`, for servers that reject them."""


def build_url(config: ModelReviewConfig) -> str:
    """`config.url` may be a bare host, the API's base URL or the endpoint itself."""
    endpoint = _ENDPOINTS[config.api]
    base_url, separator, query = (config.url or _BASE_URLS[config.api]).partition("?")
    base_url = base_url.rstrip("/").removesuffix(endpoint)
    version = "/v1" if base_url.count("/") == 2 else ""
    return f"{base_url}{version}{endpoint}{separator}{query}"


def send_prompt(config: ModelReviewConfig, api_key: str | None, prompt: Prompt) -> Any:
    """Return the model's output as a JSON value, which may still violate the schema."""
    if not api_key and not config.url:
        raise ModelError("there is no API key. Set `GATE_MODEL_KEY` or the `model-key` input.")
    if api_key and not (api_key.isascii() and api_key.isprintable()):
        raise ModelError("the API key contains a character that is not printable ASCII.")
    send_request = _send_anthropic_request if config.api == "anthropic" else _send_openai_request
    response_body = send_request(config, api_key, prompt)
    try:
        return _parse_output(json.loads(response_body))
    except JSON_STRUCTURE_ERRORS as error:
        raise ModelError("the response is not the requested JSON.") from error


def _send_openai_request(config: ModelReviewConfig, api_key: str | None, prompt: Prompt) -> bytes:
    def build_body(schema: Mapping[str, Any]) -> dict[str, Any]:
        output_format = {"name": "review", "strict": True, "schema": schema}
        return {
            "model": config.model,
            "max_completion_tokens": _MAX_OUTPUT_TOKENS["openai"],
            "messages": [
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": prompt.content},
            ],
            "response_format": {"type": "json_schema", "json_schema": output_format},
        }

    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    try:
        return _post_with_retries(config, headers, {**build_body(prompt.schema), "temperature": 0})
    except ModelError as error:
        if error.status != 400:  # reasoning models reject `temperature` with 400
            raise
    return _post_with_retries(config, headers, build_body(prompt.unbounded_schema))


def _send_anthropic_request(
    config: ModelReviewConfig, api_key: str | None, prompt: Prompt
) -> bytes:
    """The API has no `temperature`, and its schemas support neither `maxItems` nor `maxLength`."""
    body = {
        "model": config.model,
        "max_tokens": _MAX_OUTPUT_TOKENS["anthropic"],
        "system": prompt.instructions,
        "messages": [{"role": "user", "content": prompt.content}],
        "output_config": {"format": {"type": "json_schema", "schema": prompt.unbounded_schema}},
    }
    headers = {"x-api-key": api_key} if api_key else {}
    return _post_with_retries(config, {**headers, "anthropic-version": "2023-06-01"}, body)


def _parse_output(response: Any) -> Any:
    choice = response["choices"][0] if "choices" in response else {}
    stop_reason = choice.get("finish_reason") or response.get("stop_reason")
    if stop_reason in _ERRORS_BY_STOP_REASON:
        raise ModelError(_ERRORS_BY_STOP_REASON[stop_reason])
    if choice:
        text = choice["message"]["content"]
    else:
        text = [block["text"] for block in response["content"] if block["type"] == "text"][-1]
    # Servers that ignore the schema tend to put the JSON in a code fence.
    return json.loads(text.strip().strip("`").removeprefix("json"))


def _post_with_retries(config: ModelReviewConfig, headers: Mapping[str, str], body: Any) -> bytes:
    deadline = time.monotonic() + config.timeout
    retrier = Retrier(_RETRY_DELAYS, config.timeout)
    try:
        with create_session(headers) as session:
            return retrier.call(lambda _attempt: _post_request(session, config, body, deadline))
    except TransientError as error:
        raise ModelError(str(error)) from error


def _post_request(
    session: requests.Session, config: ModelReviewConfig, body: Any, deadline: float
) -> bytes:
    timeout_error = ModelError(f"the request timed out after {config.timeout:g} s.")
    content = bytearray()
    try:
        with session.post(
            build_url(config),
            json=body,
            allow_redirects=False,  # a redirect would send the API key and the diff elsewhere
            timeout=max(0.01, deadline - time.monotonic()),
            stream=True,
        ) as response:
            # A larger read would block past the deadline on a server that sends slowly.
            for byte in response.iter_content(1):
                content += byte
                if time.monotonic() > deadline:
                    raise timeout_error
                if len(content) > _MAX_RESPONSE_BYTES:
                    raise ModelError(f"the response exceeds {_MAX_RESPONSE_BYTES:,} bytes.")
    except (requests.RequestException, ValueError) as error:
        if time.monotonic() >= deadline:
            raise timeout_error from error
        raise ModelError(f"the server cannot be reached ({type(error).__name__}).") from error

    status = response.status_code
    if status == 200:
        return bytes(content)
    detail = " ".join(content.decode(errors="replace").split())
    message = f"the server returned {status}. {detail}"
    raise TransientError(message) if status in _RETRYABLE_STATUSES else ModelError(message, status)
