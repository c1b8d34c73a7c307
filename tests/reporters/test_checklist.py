"""The reviewer's checklist, in the comment and in the terminal."""

import pytest

from gate.model.task import NO_EVIDENCE
from gate.reporters.markdown import render_comment
from gate.reporters.text import render_text
from tests.support.results import create_finding, create_result


def create_checklist_result(descriptions, *other_findings, level="warn"):
    finding = create_finding(
        rule="criterion-unverified",
        level=level,
        path=None,
        line=None,
        message=f"No evidence for {len(descriptions)} criteria.",
        evidence="\n".join(descriptions),
    )
    criteria = [
        {"description": text, "status": "unverified", "evidence": NO_EVIDENCE}
        for text in descriptions
    ]
    criteria[0]["evidence"] = "`test_phone` may check a part of it."
    criteria.append({"description": "Halves", "status": "met", "evidence": "Matched by wording"})
    return create_result(*other_findings, finding, criteria=criteria)


@pytest.mark.parametrize("other_findings", [(), (create_finding(),)])
def test_checklist_is_on_the_first_screen_of_the_comment(other_findings):
    comment = render_comment(create_checklist_result(["Phone", "Tablet"], *other_findings))
    visible, _, collapsed = comment.partition("<details>")
    assert "- Phone\n  <sub>`test_phone` may check a part of it.</sub>\n- Tablet\n" in visible
    assert "Criteria: 1 met" in collapsed


@pytest.mark.parametrize("render", [render_comment, render_text])
def test_each_criterion_is_shown_once(render):
    descriptions = [f"Item {letter}" for letter in "ABCDEFGHIJKL"]
    report = render(create_checklist_result(descriptions, level="review"))
    assert {report.count(text) for text in (*descriptions, "No evidence for", "Halves")} == {1}


def test_criterion_text_creates_no_markup():
    comment = render_comment(create_checklist_result(["</details>\n# Heading @octocat"]))
    assert not any(text in comment for text in ("- </details>", "\n# Heading", " @octocat"))
