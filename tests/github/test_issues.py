from copy import replace

import pytest

from gate.github.issues import load_closing_issues
from gate.support.errors import GateError
from tests.support.github import AFTER_PR, BEFORE_PR, Fault


@pytest.fixture
def load(client, permissions, pr):
    return lambda body="Fixes #5": load_closing_issues(client, permissions, replace(pr, body=body))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Fixes #5", ["#5"]),
        ("- **Closes:** #5, resolved Acme/Shop#6 and fixes #5", ["#5", "#6"]),
        ("fix https://github.com/acme/shop/issues/6", ["#6"]),
        ("See #5, which prefixes #6", []),
        ("<!-- Fixes #5 -->\n\n`Fixes #6`\n\n```\nFixes #6\n```", []),
    ],
)
def test_only_closing_references_are_read(github, load, body, expected):
    github.open_issue(5, "maintainer")
    github.open_issue(6, "maintainer")
    issues, _ = load(body)
    assert [issue.reference for issue in issues] == expected


def test_manually_linked_issue_is_read(github, load):
    github.open_issue(5, "maintainer", "One\r\nTwo")
    github.linked_issues = [5]
    issues, _ = load("")
    assert [issue.body for issue in issues] == ["One\nTwo"]


def test_issue_of_another_repository_is_never_read(github, load):
    github.open_issue(5, "maintainer")
    github.open_issue(6, "maintainer")["repository_url"] = f"{github.api_url}/repos/acme/private"
    issues, notices = load("Fixes acme/private#5, fixes #6, fixes #404")
    assert (issues, len(notices)) == ([], 3)


@pytest.mark.parametrize(
    ("login", "history", "agreed"),
    [
        ("maintainer", {}, True),
        ("maintainer", {"editors": ["owner"]}, True),
        ("maintainer", {"editors": ["guest"], "edited_at": BEFORE_PR}, True),
        ("maintainer", {"editors": ["owner", "guest"]}, False),
        ("maintainer", {"editors": [None]}, False),
        ("maintainer", {"editors": ["owner"] * 101}, False),
        ("guest", {"editors": ["owner"]}, False),
        (None, {}, False),
    ],
)
def test_issue_is_agreed_only_if_maintainers_wrote_and_edited_it(
    github, load, login, history, agreed
):
    github.open_issue(5, login, **history)
    issues, _ = load()
    assert issues[0].is_agreed is agreed


def test_unedited_issue_needs_no_graphql_even_if_newer_than_the_pr(github, load):
    github.open_issue(5, "maintainer").update(created_at=AFTER_PR, updated_at=AFTER_PR)
    github.faults = [Fault("graphql", 404)] * 2
    issues, notices = load()
    assert (issues[0].is_agreed, notices) == (True, [])


def test_issue_with_unreadable_edit_history_is_not_agreed(github, load):
    github.open_issue(5, "maintainer", editors=["owner"])
    github.faults = [Fault("graphql", 502)] * 20
    issues, notices = load()
    assert not issues[0].is_agreed
    assert "Cannot determine whether `#5` is agreed" in notices[1]
    assert "Manually linked issues could not be read" in notices[0]


def test_unreadable_issue_is_an_error(github, load):
    github.faults = [Fault("issues/5", 403, message="Forbidden")]
    with pytest.raises(GateError, match="`issues: read`"):
        load()
