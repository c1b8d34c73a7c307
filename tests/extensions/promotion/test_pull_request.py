"""Verification of bundles by `gate check`."""

import pytest

from tests.support.bundles import BundleBuilder
from tests.support.project import summarize_findings

DIRECTORY = "docs/evidence/tidy"
BLOCKED = [f"release-blocker {DIRECTORY}/manifest.json"]


def render_bundle(changes=None):
    return BundleBuilder().edit(changes or {}).render(DIRECTORY)


def render_bundle_with_result(result):
    return render_bundle({"regression.json:result": result, "gate_calculation.result": result})


def check_release(project):
    result = project.check("--no-run")
    return result, [
        finding for finding in result["findings"] if finding["rule"] == "release-blocker"
    ]


def test_passing_bundle_adds_no_finding(project):
    assert check_release(project.start().commit(render_bundle()))[1] == []


@pytest.mark.parametrize(
    ("files", "message", "remedy"),
    [
        (
            render_bundle_with_result("fail"),
            "records a failure: regression.json: result:",
            "Fix the candidate",
        ),
        (
            render_bundle_with_result("not_run"),
            "is incomplete: regression.json: result:",
            "Run and review",
        ),
        (
            render_bundle({"cases.3.model": "other"}),
            "invalid: manifest.json: cases[3].model:",
            "Correct each error",
        ),
    ],
)
def test_non_passing_bundle_blocks(project, files, message, remedy):
    result, [finding] = check_release(project.start().commit(files))
    assert (result["verdict"], summarize_findings(result, "release-blocker")) == ("fail", BLOCKED)
    assert message in finding["message"]
    assert finding["remedy"].startswith(remedy)
    assert f"`gate evidence verify {DIRECTORY}`" in finding["remedy"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo edited > runs/route-1.txt", "has the SHA-256"),
        ("git mv runs/route-1.txt ../moved.txt", "is not a file in git"),
        ("mv set.json real.json; ln -s real.json set.json", "is a symbolic link"),
        ("mv runs real; ln -s real runs", "lies behind the symbolic link `runs`"),
        ("rm manifest.json", "manifest.json: is not a file in git"),
        ("echo '{' > manifest.json", "is not valid JSON"),
    ],
)
def test_corrupting_existing_bundle_blocks(project, script, cause):
    result, [finding] = check_release(
        project.start(render_bundle()).commit(shell=f"cd {DIRECTORY}; {script}")
    )
    assert summarize_findings(result, "release-blocker") == BLOCKED
    assert cause in finding["evidence"]


@pytest.mark.parametrize(
    "script",
    [
        "mv manifest.json real.json; ln -s real.json manifest.json",
        "head -c 100 manifest.json > cut; mv cut manifest.json",
        "echo runs/ > .gitignore",
    ],
)
def test_invalid_new_bundle_blocks(project, script):
    result, _ = check_release(
        project.start().commit(render_bundle(), shell=f"cd {DIRECTORY}; {script}")
    )
    assert summarize_findings(result, "release-blocker") == BLOCKED


def test_detects_bundle_at_repository_root(project):
    project.start(BundleBuilder().render()).write({"rubric.md": "Not yet committed.\n"})
    assert summarize_findings(check_release(project)[0], "release-blocker") == [
        "release-blocker manifest.json"
    ]


@pytest.mark.parametrize(
    "script",
    [
        "echo Hello > docs/evidence/README.md",
        """echo '{"name": "An app"}' > docs/manifest.json""",
        f"git rm -qr {DIRECTORY}",
        f"git rm -qr {DIRECTORY}; mkdir -p {DIRECTORY}; echo Withdrawn. > {DIRECTORY}/README.md",
    ],
)
def test_ignores_unmodified_or_removed_failing_bundle(project, script):
    assert (
        check_release(project.start(render_bundle_with_result("fail")).commit(shell=script))[1]
        == []
    )


def test_downgrade_to_v1_requires_review(project):
    project.start(render_bundle()).commit(BundleBuilder(1).render(DIRECTORY))
    _, [finding] = check_release(project)
    assert (finding["level"], "back to v1" in finding["message"]) == ("review", True)


def test_warnings_are_reported_as_a_note(project):
    project.start().commit(render_bundle({"gate0_resolution.baseline_decision": "abandon"}))
    _, [finding] = check_release(project)
    assert (finding["level"], finding["points"]) == ("note", 0)
    assert "gate0_resolution.baseline_decision" in finding["message"]
