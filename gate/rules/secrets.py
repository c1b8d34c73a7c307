"""Reports added tokens and private keys."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.findings import Dimension, Example, Finding, Level, Rule
from gate.support.secrets import MASK

SECRET_ADDED = Rule(
    id="secret-added",
    noun="secret",
    dimension=Dimension.PROJECT_FIT,
    level=Level.BLOCK,
    summary="The change adds a provider's token, or a private key outside tests and docs.",
    details=(
        "The token formats of about 60 providers are recognized. Every file is scanned, including "
        "vendored, generated, binary, UTF-16 and oversized files. Hashes, placeholders, example "
        "keys from providers' documentation and secrets that the base already contains are not "
        "reported. A secret that a later commit removes is reported too, since it stays in the "
        "history. Archives are not unpacked. The value is never shown, and a waiver covers "
        "one secret in one file."
    ),
    remedy=(
        "Revoke it if it was ever pushed, remove it from the branch's history, and read the new "
        "one from the environment or a secret store."
    ),
    bad=Example("sync.py", 'API_TOKEN = "{{token}}"\n'),
    good=Example("sync.py", 'import os\n\nAPI_TOKEN = os.environ["API_TOKEN"]\n'),
)
RULES = (SECRET_ADDED,)


def evaluate(facts: Facts) -> Iterator[Finding]:
    for secret in facts.added_secrets:
        message = f"This {secret.format_name} is committed in plain text."
        if secret.commit:
            message += f" It was removed, but commit {secret.commit[:7]} still contains it."
        yield SECRET_ADDED.create_finding(
            message,
            path=secret.path,
            line=secret.line,
            # The rest of the line is omitted: it often contains the other half of a key pair.
            evidence=secret.prefix + MASK,
            fingerprint_key=secret.digest,
        )
