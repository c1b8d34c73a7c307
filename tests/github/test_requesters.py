"""The user who asks an agent for a pull request is its author."""

import pytest

from gate.github.decisions import find_approver, load_waivers
from gate.github.event import PullRequest
from tests.support.github import Fault

COMMAND = "/gate waive 3fa9c1d2e4b5 agreed"
AGENT = {"login": "Copilot", "type": "Bot"}
REVIEW_REQUEST = {"event": "review_requested", "requested_reviewer": AGENT}


def create_session_event(login):
    return {"event": "copilot_work_started", "actor": {"login": login}}


def create_commit(co_author=None, author=AGENT):
    trailer = f"Co-authored-by: A Name <12+{co_author}@users.noreply.github.com>"
    return {"author": author, "commit": {"message": f"Fix\n\n{trailer}" if co_author else "Plan"}}


@pytest.fixture
def agent_pr(github):
    pull = github.open_pull("a" * 40) | {"user": AGENT}
    github.add_review("maintainer", "APPROVED", COMMAND)
    return PullRequest.from_payload(pull)


@pytest.mark.parametrize(
    ("events", "commits"),
    [
        ([{"event": "assigned"}, create_session_event("maintainer")], [create_commit()]),
        ([], [create_commit(author=None), create_commit("Maintainer")]),
        ([], [create_commit(author={"login": "maintainer", "type": "User"})]),
    ],
)
def test_requester_can_neither_waive_nor_approve(
    github, client, permissions, agent_pr, events, commits
):
    github.events, github.commits = events, commits
    waivers, notices = load_waivers(client, permissions, agent_pr, self_waive=False)
    assert (waivers, find_approver(client, permissions, agent_pr)) == ([], None)
    assert "the user who requested this pull request" in notices[0]
    waivers, _ = load_waivers(client, permissions, agent_pr, self_waive=True)
    assert [waiver.by for waiver in waivers] == ["maintainer"]


@pytest.mark.parametrize(
    ("events", "commits"),
    [
        ([], [create_commit()]),
        ([REVIEW_REQUEST, create_session_event("maintainer")], []),
        (
            [create_session_event("owner"), create_session_event("maintainer")],
            [create_commit("owner"), create_commit("maintainer")],
        ),
    ],
    ids=["no-requester", "requested-a-review", "requested-changes"],
)
def test_other_maintainer_can_waive_and_approve(
    github, client, permissions, agent_pr, events, commits
):
    github.events, github.commits = events, commits
    waivers, _ = load_waivers(client, permissions, agent_pr, self_waive=False)
    assert (len(waivers), find_approver(client, permissions, agent_pr)) == (1, "maintainer")


def test_no_waiver_is_valid_if_the_requester_cannot_be_read(github, client, permissions, agent_pr):
    github.faults = [Fault("events", 403, message="Forbidden")]
    waivers, notices = load_waivers(client, permissions, agent_pr, self_waive=False)
    assert (waivers, notices[0].startswith("Waivers could not be read.")) == ([], True)
