"""Identifies Firebase API keys, which are public but have the format of any Google API key."""

import re

_CONTEXT_LENGTH = 400
_FIREBASE_KEY_NAME = re.compile(rb'(?i)(?:firebase\w{0,20}key|"current_key")\W{1,8}\Z')
_GENERIC_KEY_NAME = re.compile(rb"(?:\bapiKey\W{1,8}|<key>API_KEY</key>\s{0,20}<string>)\Z")
_FIREBASE_FIELD = re.compile(rb"authDomain|messagingSenderId|GCM_SENDER_ID")
_BRACKET = re.compile(rb"[{}()]")


def is_firebase_key(data: bytes, start: int) -> bool:
    """Return whether the key at `start` has a Firebase name or is in Firebase settings."""
    before = data[max(0, start - _CONTEXT_LENGTH) : start]
    after = data[start : start + _CONTEXT_LENGTH]
    if not after.startswith(b"AIza"):
        return False
    settings = _BRACKET.split(before)[-1] + _BRACKET.split(after)[0]
    return bool(
        _FIREBASE_KEY_NAME.search(before)
        or (_GENERIC_KEY_NAME.search(before) and _FIREBASE_FIELD.search(settings))
    )
