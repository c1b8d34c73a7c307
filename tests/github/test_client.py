import pytest

from gate.github import client as client_module
from gate.github.client import RETRY_BUDGET_SECONDS, RETRY_DELAYS, ApiError
from tests.support.github import Fault


def test_paginate_reads_every_page(github, client):
    for number in range(250):
        github.add_comment("guest", str(number))
    assert [c["body"] for c in client.paginate("issues/1/comments")] == list(map(str, range(250)))
    assert len(github.requests) == 3


def test_paginate_rejects_a_link_to_another_host(github, client):
    github.faults = [Fault("GET", 200, {"Link": f'<{github.url}/elsewhere>; rel="next"'})]
    with pytest.raises(ApiError, match="another host"):
        list(client.paginate("issues/1/comments"))
    assert len(github.requests) == 1


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (Fault("", 429, {"Retry-After": "7"}), [7]),
        (Fault("", 403, {"Retry-After": "7"}), [7]),
        (Fault("", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"}), [31]),
        (Fault("", 403, message="You have exceeded a secondary rate limit"), [60]),
    ],
)
def test_post_is_retried_after_a_rate_limit(github, client, sleeps, fault, expected):
    github.faults = [fault]
    client.write("POST", "issues/1/comments", {"body": "Hello"}, idempotent=False)
    assert (sleeps, len(github.comments)) == (expected, 1)


def test_rate_limit_beyond_the_retry_budget_is_an_error(github, client, sleeps):
    github.faults = [Fault("", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "4600"})]
    with pytest.raises(ApiError) as raised:
        client.get("pulls")
    assert (sleeps, raised.value.status) == ([], None)


def test_total_delay_stays_within_the_retry_budget(github, client, sleeps):
    github.faults = [Fault("", 429, {"Retry-After": "60"})] * 50
    for _ in range(5):
        with pytest.raises(ApiError):
            client.get("pulls")
    assert 0 < sum(sleeps) <= RETRY_BUDGET_SECONDS


def test_missing_permission_is_named_and_not_retried(github, client, sleeps):
    github.read_only_resources = {"issues"}
    with pytest.raises(ApiError) as raised:
        client.write("POST", "issues/1/comments", {"body": "Hello"})
    assert "`pull-requests: write`" in raised.value.format_with_hint("pull-requests: write")
    assert (sleeps, len(github.requests)) == ([], 1)


def test_get_is_retried_after_a_timeout_or_server_error(github, client, sleeps, monkeypatch):
    monkeypatch.setattr(client_module, "TIMEOUT_SECONDS", 0.5)
    github.faults = [Fault("GET"), Fault("GET", 502)]
    assert client.get("pulls") == []
    assert sleeps[:2] == [1, 2]


def test_outage_is_an_error_after_all_retries(github, client):
    github.faults = [Fault("GET", 500)] * 10
    with pytest.raises(ApiError, match="GitHub returned 500"):
        client.get("pulls")
    assert len(github.requests) == len(RETRY_DELAYS) + 1


@pytest.mark.parametrize("login", ["github-actions[bot]", "our-app[bot]", "maintainer"])
def test_fetch_login_returns_the_token_owner(github, client, login):
    github.login = login
    assert client.fetch_login() == login


def test_missing_graphql_field_is_an_api_error(client):
    with pytest.raises(ApiError, match="has no `name`"):
        client.query_graphql("query { viewer { name } }", "viewer", "name")


def test_netrc_does_not_replace_the_token(github, client, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert client.get("pulls") == []


def test_request_names_the_api_version(github, client):
    client.get("pulls")
    assert [request.api_version for request in github.requests] == ["2022-11-28"]
