import pytest

from gate.github import client as client_module
from gate.github.comment import MARKER, CommentState, CommentThread
from tests.support.github import BOT, Fault

STATE = CommentState("gate", "a" * 40)


@pytest.fixture
def thread(client, pr):
    return CommentThread(client, pr)


def list_comment_texts(github):
    return [comment["body"].rpartition("-->\n")[2] for comment in github.comments]


def test_comment_on_a_later_page_is_edited(github, thread):
    for _ in range(130):
        github.add_comment("guest", "Chatter")
    thread.upsert_comment(STATE, "First")
    thread.upsert_comment(STATE, "Second")
    assert list_comment_texts(github)[130:] == ["Second"]


def test_edits_only_a_comment_with_matching_marker_author_and_key(github, thread):
    github.add_comment("guest", STATE.encode() + "Forged")
    github.add_comment(None, STATE.encode() + "By a deleted account")
    github.add_comment(BOT, "Another workflow's")
    github.add_comment(BOT, f"Quoted: {STATE.encode()}Quoting")
    github.add_comment(BOT, f"{MARKER}damaged -->\nDamaged")
    github.add_comment(BOT, CommentState("web", "a" * 40).encode() + "Another job's")
    before = list_comment_texts(github)
    assert thread.find_state("gate") is None
    thread.upsert_comment(STATE, "Ours")
    assert list_comment_texts(github) == [*before, "Ours"]


def test_run_for_an_older_commit_does_not_edit_the_comment(github, thread):
    thread.upsert_comment(STATE, "Current")
    assert not thread.upsert_comment(CommentState("gate", "0" * 40), "Old")
    assert list_comment_texts(github) == ["Current"]


@pytest.mark.parametrize("fault", [Fault("POST .*/comments"), Fault("POST .*/comments", 502)])
def test_failed_or_timed_out_post_creates_one_comment(github, thread, monkeypatch, fault):
    monkeypatch.setattr(client_module, "TIMEOUT_SECONDS", 0.5)
    github.faults = [fault]
    assert thread.upsert_comment(STATE, "Once")
    assert list_comment_texts(github) == ["Once"]


def test_duplicates_from_a_race_are_deleted(github, thread):
    for text in ("One", "Two"):
        github.add_comment(BOT, STATE.encode() + text)
    thread.upsert_comment(STATE, "Only")
    assert list_comment_texts(github) == ["Only"]


def test_state_round_trips_and_cannot_close_the_marker():
    state = CommentState("--> <b>", "a" * 40, {"total": 8.5}, open=["3fa9c1d2e4b5"], approved=False)
    assert state.encode().count("-->") == 1
    assert CommentState.decode(state.encode() + "Text") == state
