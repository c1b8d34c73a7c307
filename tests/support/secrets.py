"""Well-formed secrets, generated randomly so that the repository contains none."""

import base64
import random
import re
import string
import textwrap

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
    "u": string.ascii_letters + string.digits + "-_",
}


def generate_token(template, seed=0):
    """Replace each field in `template`, such as `<h40>`, with random characters of an alphabet."""
    choose = random.Random(f"{template}{seed}").choices
    return re.sub(
        r"<(\w)(\d+)>", lambda m: "".join(choose(_ALPHABETS[m[1]], k=int(m[2]))), template
    )


def generate_private_key(seed=0, kind="RSA PRIVATE KEY"):
    body = textwrap.wrap(base64.b64encode(random.Random(seed).randbytes(310)).decode(), 64)
    return "\n".join([f"-----BEGIN {kind}-----", *body, f"-----END {kind}-----\n"])
