"""Make untrusted text safe to print."""

import re
from collections.abc import Mapping

from gate.support.secrets import get_environment_secrets, redact

_CONTROL_CHARACTER = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


def escape_control_characters(text: str) -> str:
    """Escape terminal control characters and Unicode bidirectional controls."""
    return re.sub(_CONTROL_CHARACTER, lambda match: ascii(match[0])[1:-1], text)


def sanitize_text(text: str, environment: Mapping[str, str]) -> str:
    """Return `text` as valid UTF-8, with secrets redacted and control characters escaped."""
    valid_text = text.encode(errors="backslashreplace").decode()
    return escape_control_characters(redact(valid_text, get_environment_secrets(environment)))
