"""A fake server for the parts of GitHub's API that the gate uses, on a loopback port."""

import base64
import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

BOT = "github-actions[bot]"
REPOSITORY = "acme/shop"
BEFORE_PR, PR_CREATED_AT, AFTER_PR = (f"2026-05-0{day}T12:00:00Z" for day in (1, 2, 3))
DENIED = 403, {"message": "Resource not accessible by integration"}
NOT_FOUND = 404, {"message": "Not Found"}


class RecordedRequest(NamedTuple):
    method: str
    path: str
    query: dict
    body: object
    authorization: list
    status: int
    response: object
    api_version: str | None = None


class Fault(NamedTuple):
    """An injected failure. Without `status`, the request is processed but gets no response."""

    request_pattern: str
    status: int | None = None
    headers: dict | None = None
    message: str = "Server Error"


class GitHub:
    """Uses Enterprise Server's URL layout, where GraphQL is not under the REST API's path."""

    def __init__(self, token):
        self.token, self.login, self.read_only_resources = token, BOT, set()
        self.permissions = {
            "maintainer": "write",
            "owner": "admin",
            "author": "write",
            "guest": "read",
        }
        self.pulls, self.issues, self.edits, self.linked_issues = {}, {}, {}, []
        self.comments, self.reviews, self.review_comments, self.checks, self.runs = (
            [],
            [],
            [],
            [],
            [],
        )
        self.events, self.commits, self.rerun_conclusion = [], [], "success"
        self.files, self.files_token = {}, token
        """Other repositories' files by `OWNER/REPO/PATH@REF`, and the token that can read them."""
        self.faults, self.requests = [], []
        self._ids, self._closed = itertools.count(1), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url, self.graphql_url = f"{self.url}/api/v3", f"{self.url}/api/graphql"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def open_pull(self, head, base="0" * 40, body="", head_repository=REPOSITORY, number=1):
        self.pulls[number] = self._create_item("author", body) | {
            "number": number,
            "created_at": PR_CREATED_AT,
            "head": {"sha": head, "ref": "pr", "repo": {"full_name": head_repository}},
            "base": {"sha": base, "ref": "main", "repo": {"full_name": REPOSITORY}},
        }
        return self.pulls[number]

    def open_issue(self, number, login, body="", editors=(), edited_at=AFTER_PR):
        self.issues[number] = self._create_item(login, body, editors, edited_at) | {
            "title": "A title",
            "created_at": BEFORE_PR,
            "updated_at": edited_at if editors else BEFORE_PR,
            "repository_url": f"{self.api_url}/repos/{REPOSITORY}",
        }
        return self.issues[number]

    def add_comment(self, login, body, editors=(), review=None):
        times = {"created_at": PR_CREATED_AT, "updated_at": AFTER_PR if editors else PR_CREATED_AT}
        item = self._create_item(login, body, editors) | times
        if review:
            self.review_comments.append(item | {"pull_request_review_id": review["id"]})
        else:
            self.comments.append(item)
        return item

    def add_review(self, login, state, body="", commit=None, editors=()):
        commit = commit or self.pulls[1]["head"]["sha"]
        self.reviews.append(
            self._create_item(login, body, editors) | {"state": state, "commit_id": commit}
        )
        return self.reviews[-1]

    def add_run(self, **overrides):
        number = next(self._ids)
        run = {"id": number, "event": "pull_request", "head_sha": self.pulls[1]["head"]["sha"]}
        run |= {"status": "completed", "conclusion": "failure", "run_attempt": 1}
        self.runs.append(run | {"html_url": f"{self.url}/runs/{number}"} | overrides)
        return self.runs[-1]

    def find_requests(self, pattern):
        return [r for r in self.requests if re.search(pattern, f"{r.method} {r.path}")]

    def _create_item(self, login, body, editors=(), edited_at=AFTER_PR):
        number = next(self._ids)
        self.edits[f"N{number}"] = [
            {"at": edited_at, "by": editor and {"__typename": "User", "login": editor}}
            for editor in editors
        ]
        user = login and {"login": login}
        return {"id": number, "node_id": f"N{number}", "user": user, "body": body}

    def route_request(self, method, path, query, body):
        if path == "/api/graphql":
            return 200, {"data": self._handle_graphql(body["query"], body["variables"])}
        if path == "/api/v3/user":
            return DENIED if self.login.endswith("[bot]") else (200, {"login": self.login})
        segments = path.removeprefix(f"/api/v3/repos/{REPOSITORY}/").split("/")
        segments = [
            int(segment) if segment.isdecimal() else unquote(segment) for segment in segments
        ]
        if method == "GET":
            resource = self._handle_read(segments, query)
            return NOT_FOUND if resource is None else (200, resource)
        return (
            DENIED
            if segments[0] in self.read_only_resources
            else self._handle_write(method, segments, body)
        )

    def read_file(self, repository, path, ref, authorization):
        text = self.files.get(f"{repository}/{unquote(path)}@{ref}")
        if text is None or authorization != [f"Bearer {self.files_token}"]:
            return NOT_FOUND
        if len(text) > 2**20:
            return 200, {"type": "file", "encoding": "none", "content": ""}
        content = base64.encodebytes(text.encode()).decode()
        return 200, {"type": "file", "encoding": "base64", "content": content}

    def _handle_read(self, segments, query):
        match segments:
            case ["pulls"]:
                return [
                    p
                    for p in self.pulls.values()
                    if query.get("head") in (None, _get_head_label(p))
                ]
            case ["pulls" | "issues" as kind, number]:
                return getattr(self, kind).get(number)
            case ["issues", _, "comments"]:
                return self.comments
            case ["issues", _, "events"]:
                return self.events
            case ["pulls", _, "comments"]:
                return self.review_comments
            case ["pulls", _, "reviews" | "commits" as kind]:
                return getattr(self, kind)
            case ["collaborators", login, "permission"] if login in self.permissions:
                return {"permission": self.permissions[login]}
            case ["actions", "workflows", "gate.yml", "runs"]:
                runs = [run for run in self.runs if run["head_sha"] == query["head_sha"]]
                return {"workflow_runs": runs}
            case ["actions", "runs", number]:
                return _find_by_id(self.runs, number)

    def _handle_write(self, method, segments, body):
        if len((body or {}).get("body", "").encode()) > 65536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        match method, *segments:
            case "POST", "issues", _, "comments":
                return 201, self.add_comment(self.login, body["body"])
            case "PATCH", "issues", "comments", number:
                _find_by_id(self.comments, number).update(body)
                return 200, _find_by_id(self.comments, number)
            case "DELETE", "issues", "comments", number:
                self.comments.remove(_find_by_id(self.comments, number))
                return 204, None
            case "POST", "check-runs":
                output = body["output"]
                if len(output["annotations"]) > 50 or len(output["summary"].encode()) > 65535:
                    return 422, {"message": "Validation Failed"}
                self.checks.append(body)
                return 201, {"id": next(self._ids)}
            case "POST", "actions", "runs", number, "rerun":
                run = _find_by_id(self.runs, number)
                run.update(run_attempt=run["run_attempt"] + 1, conclusion=self.rerun_conclusion)
                return 201, {}
        return NOT_FOUND

    def _handle_graphql(self, query, variables):
        if "viewer" in query:
            return {"viewer": {"login": self.login}}
        if "closingIssuesReferences" in query:
            nodes = [
                {"number": n, "repository": {"nameWithOwner": REPOSITORY}}
                for n in self.linked_issues
            ]
            return {"repository": {"pullRequest": {"closingIssuesReferences": {"nodes": nodes}}}}
        edits = self.edits[variables["id"]]
        page = {"pageInfo": {"hasNextPage": len(edits) > 100}, "nodes": edits[:100]}
        return {"node": {"userContentEdits": page}}


class _Handler(BaseHTTPRequestHandler):
    def handle_api_request(self):
        github, url = self.server.github, urlsplit(self.path)
        query, headers = dict(parse_qsl(url.query)), {}
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        request = f"{self.command} {url.path}"
        authorization = self.headers.get_all("Authorization", [])
        fault = next((f for f in github.faults if re.search(f.request_pattern, request)), None)
        if fault:
            github.faults.remove(fault)
        if fault and fault.status:
            status, response, headers = (
                fault.status,
                {"message": fault.message},
                fault.headers or {},
            )
        elif file := re.fullmatch(r"/api/v3/repos/([^/]+/[^/]+)/contents/(.+)", url.path):
            status, response = github.read_file(*file.groups(), query["ref"], authorization)
        elif authorization != [f"Bearer {github.token}"]:
            status, response = 401, {"message": "Bad credentials"}
        else:
            status, response = github.route_request(self.command, url.path, query, body)
        if isinstance(response, list):
            page_size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
            if len(response) > page_size * page:
                next_url = f"{github.url}{url.path}?{urlencode(query | {'page': page + 1})}"
                headers["Link"] = f'<{next_url}>; rel="next"'
            response = response[page_size * (page - 1) : page_size * page]
        api_version = self.headers["X-GitHub-Api-Version"]
        record = RecordedRequest(
            self.command, url.path, query, body, authorization, status, response, api_version
        )
        github.requests.append(record)
        if fault and not fault.status:
            github._closed.wait()
            return
        content = b"" if status == 204 else json.dumps(response).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_api_request  # noqa: N815

    def log_message(self, *_):
        pass


def _find_by_id(items, number):
    return next(item for item in items if item["id"] == number)


def _get_head_label(pull):
    return f"{pull['head']['repo']['full_name'].partition('/')[0]}:{pull['head']['ref']}"
