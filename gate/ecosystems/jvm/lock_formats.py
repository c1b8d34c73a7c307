"""gradle.lockfile, which lists the resolved version of each module."""

import re
from collections import defaultdict

from gate.ecosystems.jvm.manifests import GRADLE_COMMENT
from gate.plugins.lock_formats import (
    LockFile,
    LockFormat,
    RequirementCheck,
    Requirements,
    Specifiers,
)
from gate.support.documents import decode_text
from gate.support.versions import is_older

# A project can lock only some configurations, but these are on the main classpaths.
_DEPENDENCY = r"""\b(?:implementation|api)[ (]+["']([\w.-]++:[\w.-]++)(?::([\d.]*+))?"""


def _parse_requirements(data: bytes, path: str) -> Requirements:
    dependencies = re.findall(_DEPENDENCY, re.sub(GRADLE_COMMENT, "", decode_text(data, path)))
    return Requirements({name: frozenset([version]) for name, version in dependencies})


def _create_check(lock_file: LockFile) -> RequirementCheck | None:
    if lock_file.member_directory:
        return None
    versions = defaultdict(list)
    for name, version in re.findall(r"(?m)^([\w.-]++:[\w.-]++):([^=\n]*+)=", lock_file.text):
        versions[name].append(version)

    def agrees(name: str, minimums: Specifiers) -> bool:
        return all(any(not is_older(v, minimum) for v in versions[name]) for minimum in minimums)

    return agrees


LOCK_FORMATS = (
    LockFormat(
        name="gradle.lockfile",
        manifest_name=r"build\.gradle(?:\.kts)?",
        parse_requirements=_parse_requirements,
        create_check=_create_check,
        update_command="gradle dependencies --write-locks",
    ),
)
