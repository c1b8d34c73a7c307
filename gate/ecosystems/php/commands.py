"""Detects the test command of a PHP project."""

import shlex
from collections.abc import Iterator

from gate.model.policy import Command
from gate.plugins.project import Project
from gate.support.documents import get_mapping


def detect_commands(project: Project) -> Iterator[Command]:
    if not project.has_any("phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"):
        return
    if not project.has_any("composer.json"):
        yield Command("test", "phpunit")
        return
    manifest = project.read_document("composer.json")
    # Pest uses PHPUnit's settings, but its tests do not run under `phpunit`.
    program = "pest" if "pestphp/pest" in get_mapping(manifest, "require-dev") else "phpunit"
    directory = get_mapping(manifest, "config").get("bin-dir", "vendor/bin")
    yield Command("setup", "composer install --no-interaction")
    yield Command("test", shlex.quote(f"{directory}/{program}"))
