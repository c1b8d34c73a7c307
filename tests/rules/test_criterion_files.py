"""Moving or re-encoding a file does not satisfy `lacks` or `contains`."""

import pytest
import yaml

LEGACY = "NAME = 'LEGACY_API'\n" + "".join(f"VALUE_{n} = {n}\n" for n in range(10))
BASE = {"old/a.py": LEGACY, "old/b.py": "B = 1\n"}
DELETED = {"old/a.py": None}


def build_task(verify):
    return {"task_goal": "Drop it", "acceptance_criteria": [{"description": "a", "verify": verify}]}


@pytest.mark.parametrize("pattern", ["old/a.py", "old/", "old/*.py"])
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (DELETED | {"new/a.py": LEGACY}, "unmet"),
        (DELETED | {"new/a.py": f"{LEGACY}EXTRA = 1\n"}, "unmet"),
        (DELETED | {"new/a.py": "get_name = lambda: 'LEGACY_API'\n"}, "unverified"),
        (DELETED | {"new/a.py": LEGACY.replace("LEGACY_API", "API")}, "met"),
        (DELETED | {"CHANGELOG.md": "LEGACY_API\n", "test_a.py": "A = 'LEGACY_API'\n"}, "met"),
        ({"old/a.py": LEGACY.encode("utf-16")}, "unmet"),
    ],
    ids=["rename", "rename-with-edit", "rewrite", "rename-and-removal", "deletion", "utf-16"],
)
def test_lacks_follows_moved_content(project, pattern, change, expected):
    project.start(BASE).commit(change)

    result = project.check("--no-run", task=build_task({"lacks": "LEGACY_API", "in": pattern}))

    assert result["criteria"][0]["status"] == expected


def test_symlink_does_not_satisfy_lacks(project):
    project.start(BASE).commit(shell="mv old/a.py c.py && ln -s ../c.py old/a.py")

    result = project.check("--no-run", task=build_task({"lacks": "LEGACY_API", "in": "old/"}))

    assert result["criteria"][0]["status"] == "unverified"


@pytest.mark.parametrize("check", [{"contains": "LEGACY_API"}, {"lacks": "print"}])
def test_rename_does_not_meet_self_declared_criterion(project, check):
    task = yaml.safe_dump(build_task(check | {"in": "new/a.py"}))
    project.start(BASE).commit(DELETED | {"new/a.py": LEGACY, ".gate/tasks/a.yml": task})

    [criterion] = project.check("--no-run")["criteria"]

    assert criterion["status"] == "unverified"
    assert "already true on the base" in criterion["evidence"]
