"""Detects secrets by their format, and redacts them from everything that the gate outputs."""

from gate.support.secrets.environment import get_environment_secrets
from gate.support.secrets.placeholders import is_placeholder
from gate.support.secrets.redaction import MASK, Redactor, has_token, redact

__all__ = ["MASK", "Redactor", "get_environment_secrets", "has_token", "is_placeholder", "redact"]
