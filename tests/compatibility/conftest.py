"""The pull request from which the released gate wrote `result.json` and `comment.md`."""

from pathlib import Path

import pytest

from tests.support.job import Runner
from tests.support.model import ModelServer, create_review

RELEASED_DIRECTORY = Path(__file__).with_name("released")
BASE_FILES = {
    ".gitignore": "out/\n",
    "web/marker": "",
    "tests/test_rate.py": "def test_rate():\n    assert len('a') == 1\n",
    "report.sh": (
        "mkdir -p out\n"
        """echo '<testsuite><testcase file="tests/test_rate.py" name="test_rate"/></testsuite>'"""
        " > out/junit.xml\n"
        "printf 'SF:shop/rate.py\\nDA:1,1\\nDA:9,0\\nend_of_record\\n' > out/lcov.info\n"
    ),
}
HEAD_FILES = {
    "shop/rate.py": """RATE = 5


class Rate:
    percent: int


def show_rate():
    print(RATE)  # TODO: format
    try:
        breakpoint()
    except Exception:
        pass
""",
    "scripts/show.py": "print(5)  # TODO: load\n",
    "locked/notes.md": "Locked\n",
    "billing/notes.md": "Billing\n",
    "vendor/notes.md": "Vendor\n",
}


@pytest.fixture
def model_server():
    with ModelServer(create_review("pass")) as server:
        yield server


@pytest.fixture
def runner(project, github, model_server):
    """An open pull request whose base has the released policy and task."""
    policy = (RELEASED_DIRECTORY / "policy.yml").read_text("utf-8")
    policy = policy.replace(
        "url: REVIEW_URL", f"url: {model_server.create_policy()['review']['url']}"
    )
    task = (RELEASED_DIRECTORY / "task.yml").read_text("utf-8")
    project.start({**BASE_FILES, ".gate.yml": policy, ".gate/tasks/rate.yml": task})
    runner = Runner(project.commit(HEAD_FILES), github)
    runner.open_pull()
    return runner
