import pytest

from gate.github.comment import CommentState
from gate.github.decisions import find_approver, load_waivers
from gate.model.findings import Waiver
from tests.support.github import Fault

FINGERPRINT = "3fa9c1d2e4b5"
COMMAND = f"/gate waive {FINGERPRINT} agreed on the call"


@pytest.fixture
def load(client, permissions, pr):
    return lambda self_waive=False: load_waivers(client, permissions, pr, self_waive=self_waive)


@pytest.mark.parametrize(
    "body",
    [
        COMMAND,
        f"Looks fine.\r\n\r\n  {COMMAND}  \r\nThanks!",
        f"/Gate  waive `{FINGERPRINT.upper()}`: agreed on the call",
        f"> The gate said no.\n\n{COMMAND}",
    ],
)
def test_waiver_command_tolerates_formatting(github, load, body):
    github.add_comment("maintainer", body)
    waivers, _ = load()
    assert waivers == [Waiver(FINGERPRINT, "maintainer", "agreed on the call")]


def test_waiver_is_valid_in_a_review_and_in_a_review_comment(github, load):
    review = github.add_review("owner", "COMMENTED", COMMAND)
    github.add_comment("maintainer", COMMAND, review=review)
    waivers, _ = load()
    assert [waiver.by for waiver in waivers] == ["owner", "maintainer"]


@pytest.mark.parametrize(
    ("login", "body", "editors", "expected_reason"),
    [
        ("guest", COMMAND, (), "write access"),
        ("stranger", COMMAND, (), "write access"),
        (None, COMMAND, (), "write access"),
        ("author", COMMAND, (), "self_waive"),
        ("maintainer", COMMAND, ("author", "maintainer"), "another user edited"),
        ("maintainer", COMMAND, (None,), "another user edited"),
        ("maintainer", f"/gate waive {FINGERPRINT}", (), "a reason"),
        ("maintainer", f"/gate waive {FINGERPRINT} REASON", (), "a reason"),
        ("maintainer", "/gate waive 3fa9 too short", (), "fingerprint"),
    ],
)
def test_invalid_waiver_is_rejected_with_a_reason(
    github, load, login, body, editors, expected_reason
):
    github.add_comment(login, body, editors)
    waivers, notices = load()
    assert waivers == []
    assert expected_reason in notices[0]


@pytest.mark.parametrize(
    "body",
    [
        f"> {COMMAND}",
        f"> Please say\n{COMMAND}",
        f"```\n{COMMAND}\n```",
        f"    {COMMAND}",
        f"<!--\n{COMMAND}\n-->",
        f"Ask for {COMMAND}",
        f"`{COMMAND}`",
        CommentState("gate", "a" * 40).encode() + f"\n{COMMAND}",
    ],
)
def test_quoted_command_is_ignored(github, load, body):
    github.add_comment("maintainer", body)
    waivers, _ = load()
    assert waivers == []


def test_self_waive_allows_the_author_to_waive(github, load):
    github.add_comment("author", COMMAND, editors=["author"])
    waivers, _ = load(self_waive=True)
    assert len(waivers) == 1


def test_dismissed_or_edited_review_waives_nothing(github, load):
    github.add_comment("owner", COMMAND, review=github.add_review("owner", "DISMISSED", COMMAND))
    github.add_review("maintainer", "COMMENTED", COMMAND, editors=["author"])
    waivers, _ = load()
    assert waivers == []


@pytest.mark.parametrize(
    ("status", "expected_logins"), [(404, ["owner", "author"]), (403, ["author"])]
)
def test_unreadable_edit_history_rejects_only_the_affected_waiver(
    github, load, status, expected_logins
):
    github.add_comment("maintainer", COMMAND, editors=["maintainer"])
    review = github.add_review("owner", "COMMENTED", COMMAND)
    github.add_comment("author", COMMAND, review=review)
    github.faults = [Fault("graphql", status)] * 2
    waivers, notices = load(self_waive=True)
    assert [waiver.by for waiver in waivers] == expected_logins
    assert "`maintainer` was ignored: its edit history could not be read" in notices[0]


def test_no_waiver_is_valid_if_access_cannot_be_checked(github, load):
    github.add_comment("maintainer", COMMAND)
    github.faults = [Fault("permission", 403, message="Forbidden")]
    waivers, notices = load()
    assert waivers == []
    assert notices[0].startswith("Waivers could not be read.")


@pytest.mark.parametrize(
    ("reviews", "approver"),
    [
        ([("maintainer", "APPROVED")], "maintainer"),
        ([("maintainer", "APPROVED"), ("maintainer", "COMMENTED")], "maintainer"),
        ([("maintainer", "CHANGES_REQUESTED"), ("maintainer", "APPROVED")], "maintainer"),
        ([("maintainer", "APPROVED"), ("maintainer", "CHANGES_REQUESTED")], None),
        ([("maintainer", "APPROVED", "", "0" * 40)], None),
        ([("maintainer", "DISMISSED")], None),
        ([("maintainer", "COMMENTED", "Approved")], None),
        ([("guest", "APPROVED"), ("author", "APPROVED"), (None, "APPROVED")], None),
    ],
)
def test_only_a_maintainers_latest_approval_of_the_head_counts(
    github, client, permissions, pr, reviews, approver
):
    for review in reviews:
        github.add_review(*review)
    assert find_approver(client, permissions, pr) == approver
