"""Runs `gate check` on failing tests, and searches everything that it writes for secrets."""

import json
import os
from pathlib import Path

import pytest

from tests.support.model import ModelServer, create_review
from tests.support.project import summarize_findings
from tests.support.secrets import generate_token

SECRET, OTHER_SECRET = generate_token("<a32>", 1), generate_token("<a32>", 2)
LONG_SECRET = generate_token("<a300>")
PYTEST = {"toolchain": {"test": "python -m pytest -q"}}
PASSING_TEST = {"tests/test_ok.py": "def test_ok():\n    assert len('a') == 1\n"}


def check_without_leaks(project, secrets, policy=PYTEST, *, is_cached=False):
    """Returns the result. No output may contain 8 consecutive characters of one of `secrets`."""
    output_directory = project.temp_directory / "out"
    cache_directory = Path(os.environ["XDG_CACHE_HOME"])
    process = project.run_check("--out", output_directory, policy=policy)
    assert process.exit_code in (0, 1), process.stderr
    assert any(cache_directory.glob("**/runs/*")) == is_cached
    paths = [*output_directory.iterdir(), *filter(Path.is_file, cache_directory.rglob("*"))]
    outputs = {"stdout": process.stdout, "stderr": process.stderr}
    outputs |= {str(path): path.read_text("utf-8") for path in paths}
    fragments = {text[index : index + 8] for text in secrets for index in range(len(text) - 7)}
    assert [name for name, text in outputs.items() if any(f in text for f in fragments)] == []
    return json.loads(process.stdout)


def test_environment_secrets_in_pytest_failures(project, monkeypatch):
    monkeypatch.setenv("signing_key", f"{SECRET}\n{LONG_SECRET}")
    monkeypatch.setenv("DATABASE_URL", f"postgres://app:{OTHER_SECRET}@db1.example.com/shop")
    source = """import json, os, pytest
KEY, URL = os.environ["signing_key"], os.environ["DATABASE_URL"]
def test_diff():
    assert KEY == KEY[:20] + "x" + KEY[21:]
def test_json():
    raise ValueError(json.dumps({"value": KEY}) * 20)
@pytest.mark.parametrize("url", [URL])
def test_parameter(url):
    assert not url
"""
    project.start(PASSING_TEST).commit({"tests/test_leak.py": source})

    result = check_without_leaks(project, [SECRET, OTHER_SECRET, LONG_SECRET])

    assert len(summarize_findings(result, "test-failed")) == 3
    assert "db1.example.com" in json.dumps(result)


def test_cached_failure(project, monkeypatch):
    monkeypatch.setenv("GH_PAT", SECRET)
    source = "import os, app\ndef test_login():\n    assert app.IS_VALID, os.environ['GH_PAT']\n"
    project.start({"tests/test_login.py": source, "app.py": "IS_VALID = True\n"})
    project.commit({"app.py": "IS_VALID = False\n"})

    result = check_without_leaks(project, [SECRET], is_cached=True)

    assert summarize_findings(result, "test-failed") == ["test-failed tests/test_login.py:2"]


def test_unittest_truncation(project, monkeypatch):
    monkeypatch.setenv("NPM_AUTH", LONG_SECRET)
    source = """import os, unittest
class Login(unittest.TestCase):
    def test_auth(self):
        self.assertEqual(os.environ["NPM_AUTH"], "expected")
    def test_ok(self):
        self.assertEqual(len("a"), 1)
"""
    project.start({"README.md": "a\n"}).commit({"test_login.py": source})

    result = check_without_leaks(
        project, [LONG_SECRET], {"toolchain": {"test": "python -m unittest"}}
    )

    assert summarize_findings(result, "test-failed") == ["test-failed test_login.py:3"]


@pytest.mark.parametrize("is_written_by_setup", [False, True])
def test_ignored_dotenv_file(project, is_written_by_setup):
    source = "def test_env():\n    raise ValueError(open('api/.env.local').read())\n"
    project.start({**PASSING_TEST, ".gitignore": ".env*\n", "api/README.md": "a\n"})
    project.commit({"tests/test_leak.py": source})
    dotenv = project.temp_directory / "dotenv"
    dotenv.write_text(f'export DB_PASS="{SECRET}\r\n{OTHER_SECRET}"\r\nSTAGE=production\r\n')
    copy_command = f"cp {dotenv} api/.env.local"
    toolchain = dict(PYTEST["toolchain"])
    if is_written_by_setup:
        toolchain["setup"] = copy_command
    else:
        project.run_shell(copy_command)

    result = check_without_leaks(project, [SECRET, OTHER_SECRET], {"toolchain": toolchain})

    assert summarize_findings(result, "test-failed") == ["test-failed tests/test_leak.py:1"]
    assert "STAGE=production" in json.dumps(result)


def test_report_that_is_read_without_running(project):
    report = f"""<testsuite><testcase classname="a" name="login">
        <failure message="got {SECRET[:20]}"/></testcase></testsuite>"""
    project.start({".gitignore": ".env\njunit.xml\n"}).commit({"a.py": "a = 1\n"})
    project.write({".env": f"GH_PAT={SECRET}\n", "junit.xml": report})

    policy = {"toolchain": {"test": {"report": "junit.xml"}}}
    result = check_without_leaks(project, [SECRET], policy)

    assert "got [redacted]" in json.dumps(result)


def test_review_prompt(project):
    project.start({".gitignore": ".env\n"}).commit({"a.py": f"connect('{SECRET}')\n"})
    project.write({".env": f"DB_PASS={SECRET}\n"})

    with ModelServer(create_review()) as server:
        check_without_leaks(project, [SECRET], server.create_policy())

    assert "connect('[redacted]')" in server.requests[0]["messages"][-1]["content"]


def test_error_message(project, monkeypatch):
    monkeypatch.setenv("GH_PAT", SECRET)

    process = project.start(PASSING_TEST).run_check("--prompt", SECRET[:20])

    assert (process.exit_code, process.stdout) == (2, "")
    assert process.stderr.startswith("gate: Cannot read [redacted]: ")


def test_parameters_with_different_secrets_stay_distinct(project, monkeypatch):
    monkeypatch.setenv("A_KEY", SECRET)
    monkeypatch.setenv("B_KEY", OTHER_SECRET)
    source = """import os, pytest, settings
@pytest.mark.parametrize("key", [os.environ["A_KEY"], os.environ["B_KEY"]])
def test_key(key):
    if key == os.environ[settings.REVOKED]:
        raise ValueError("revoked")
"""
    project.start({"tests/test_keys.py": source, "settings.py": "REVOKED = 'A_KEY'\n"})
    project.commit({"settings.py": "REVOKED = 'B_KEY'\n"})

    result = check_without_leaks(project, [SECRET, OTHER_SECRET])

    assert summarize_findings(result, "test-failed") == ["test-failed tests/test_keys.py:2"]


def test_password_that_occurs_in_the_project_changes_no_finding(project, monkeypatch):
    source = "import app\n\n\ndef test_oauth2_login():\n    assert app.STATUS == 200\n"
    project.start({"tests/test_oauth2_login.py": source, "app.py": "STATUS = 200\n"})
    project.commit({"app.py": "STATUS = 500\n"})
    expected = project.check(policy=PYTEST)
    assert summarize_findings(expected) == ["test-failed tests/test_oauth2_login.py:4"]

    for password in ("test", "test-failed", "oauth2_login", "test_oauth2_login"):
        monkeypatch.setenv("DB_PASS", password)
        result = project.check(policy=PYTEST)

        assert summarize_findings(result) == summarize_findings(expected), password
        assert result["findings"][0]["fingerprint"] == expected["findings"][0]["fingerprint"]
