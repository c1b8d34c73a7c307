"""The examples in each rule's documentation."""

import pytest

from gate.rules import RULES_BY_ID
from tests.support.project import summarize_findings


@pytest.mark.parametrize(
    ("rule", "example", "is_bad"),
    [
        pytest.param(rule.id, example, example is rule.bad, id=f"{rule.id} {kind}")
        for rule in RULES_BY_ID.values()
        for kind, example in (("bad", rule.bad), ("good", rule.good))
        if example
    ],
)
def test_only_the_bad_example_triggers_the_rule(project, rule, example, is_bad):
    project.start({} if example.before is None else {example.path: example.before})
    project.commit({example.path: example.after})

    assert bool(summarize_findings(project.check("--no-run"), rule)) == is_bad
