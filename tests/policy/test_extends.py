import re

import pytest

from gate.model.findings import Level
from gate.model.policy import Command
from gate.policy.parse import parse_policy
from gate.rules import RULES_BY_ID
from gate.support.errors import GateError
from tests.support.project import ROOT, summarize_findings

CUSTOM_RULE = "custom_rules: [{id: no-print, message: No printing, regex: print}]\n"
NO_COVERAGE = "test_evidence: {coverage: false}\n"
README_OUT_OF_SCOPE = "boundary: {out_of_scope: [README.md]}\n"


def parse_files(text, files):
    def read_extended(location):
        return files[str(location)].encode() if str(location) in files else None

    return parse_policy(text.encode(), ".gate.yml", RULES_BY_ID, read_extended)


def merge_policies(shared, own):
    return parse_files(f"extends: org.yml\n{own}", {"org.yml": shared})


def test_each_entry_is_overridden_separately():
    policy = merge_policies(
        "toolchain: {lint: a, build: b, test: {run: c, cwd: web}}\nthresholds: {pass: 9, fail: 7}\n"
        "rules: {todo-added: block}\nrequire_task: true\nreview: {model: m, api: anthropic}",
        "toolchain: {test: {run: d}, build: []}\nthresholds: {fail: 5}\n"
        "rules: {todo-added: {ignore: docs/}}\nreview: {model: n}",
    )
    assert policy.toolchain == (Command("lint", "a"), Command("test", "d"))
    assert (policy.pass_threshold, policy.fail_threshold, policy.require_task) == (9, 5, True)
    setting = policy.rules["todo-added"]
    assert (setting.level, setting.ignore.entries) == (Level.BLOCK, ("docs/",))
    assert (policy.review.model, policy.review.api, policy.notices) == ("n", "openai", ())


def test_empty_mapping_keeps_the_shared_entries():
    policy = merge_policies("toolchain: {test: a}", "toolchain: {}")
    assert policy.toolchain == (Command("test", "a"),)


def test_negation_does_not_reopen_a_path_that_the_other_policy_excludes():
    policy = merge_policies(
        "boundary: {out_of_scope: [db/, '!*.md']}", "boundary: {out_of_scope: [docs/, '!db/']}"
    )
    paths = ["db/a.sql", "db/a.md", "docs/a.md", "a.py"]
    assert [path for path in paths if path in policy.out_of_scope] == ["db/a.sql", "docs/a.md"]


def test_custom_rules_are_merged_by_id():
    own = "custom_rules: [{id: no-exit, message: m, regex: exit}]\nrules: {no-print: note}"
    policy = merge_policies(CUSTOM_RULE, own)
    assert [rule.id for rule in policy.custom_rules] == ["no-print", "no-exit"]
    assert (
        merge_policies(CUSTOM_RULE, CUSTOM_RULE.replace(": print", ": x")).custom_rules[0].regex
        == "x"
    )


@pytest.mark.parametrize(
    ("shared", "lock", "own"),
    [
        ("thresholds: {pass: 9}", "thresholds", "thresholds: {pass: 7, fail: 1}"),
        ("toolchain: {test: a}", "toolchain.test", "toolchain: {test: []}"),
        ("", "toolchain.test", "toolchain: {lint: a}"),
        ("", "toolchain.test", "toolchain: {}"),
        ("require_task: true", "require_task", "rules: {task-missing: off}"),
        ("", "test_evidence.mutation", NO_COVERAGE),
        ("test_evidence: {mutation: true}", "test_evidence.mutation", NO_COVERAGE),
        ("", "self_waive", "self_waive: true"),
        ("", "rules.secret-added", "rules: {secret-added: {ignore: '*'}}"),
        ("", "rules.secret-added.level", "rules: {secret-added: off}"),
        ("", "boundary", "rules: {out-of-scope: off}"),
        (CUSTOM_RULE, "custom_rules", "rules: {no-print: off}"),
        (CUSTOM_RULE, "rules", CUSTOM_RULE.replace(": print", ": x")),
    ],
)
def test_locked_key_is_not_overridden(shared, lock, own):
    shared += f"\nlocked: [{lock}]"
    policy, expected = merge_policies(shared, own), merge_policies(shared, "")
    for name in ("pass_threshold", "fail_threshold", "toolchain", "self_waive", "rules"):
        assert getattr(policy, name) == getattr(expected, name)
    assert policy.test_evidence == expected.test_evidence
    assert [rule.regex for rule in policy.custom_rules] == [r.regex for r in expected.custom_rules]
    (notice,) = policy.notices
    assert notice.startswith("`.gate.yml` cannot override `")
    assert notice.endswith("locked by `org.yml`.")


def test_lock_covers_only_its_key_and_accepts_an_equal_value():
    policy = merge_policies(
        "thresholds: {pass: 9}\nlocked: [thresholds.pass]", "thresholds: {pass: 9, fail: 2}"
    )
    assert (policy.fail_threshold, policy.notices) == (2, ())


def test_lock_of_a_declared_stage_allows_other_stages():
    policy = merge_policies(
        "toolchain: {test: a}\nlocked: [toolchain.test]", "toolchain: {lint: b}"
    )
    assert policy.toolchain == (Command("lint", "b"), Command("test", "a"))


def test_chain_keeps_its_locks_and_resolves_paths_in_the_same_repository():
    files = {
        "teams/@web/gate.yml": "extends: acme/policy/web.yml@v1\nlocked: []",
        "acme/policy/web.yml@v1": "extends: ./base.yml",
        "acme/policy/base.yml@v1": "borderline: approve\nlocked: [borderline]",
    }
    policy = parse_files("extends: teams/@web/gate.yml\nborderline: allow", files)
    assert (policy.borderline, policy.extended_paths) == ("approve", ("teams/@web/gate.yml",))


def test_digest_covers_the_shared_policy():
    assert merge_policies("", "").digest != merge_policies(README_OUT_OF_SCOPE, "").digest


@pytest.mark.parametrize(
    ("shared", "message"),
    [
        ("extends: none.yml", "org.yml: cannot extend `none.yml`. There is no policy"),
        ("extends: org.yml", "circular"),
        ("extends: ../org.yml", "inside the repository"),
        ("extends: acme/policy/../../x.yml@v1", "inside the repository"),
        ("boundry: {}", "org.yml: unknown key `boundry`"),
        ("rules: {todo-aded: {}}", "org.yml: rules: unknown rule `todo-aded`"),
        ("locked: [rules.secret-aded]", "Did you mean `rules.secret-added`?"),
        ("custom_rules: [&a {id: a, message: m, regex: x}, *a]", "already a rule `a`"),
    ],
)
def test_invalid_shared_policy_is_an_error(shared, message):
    with pytest.raises(GateError) as error:
        merge_policies(shared, "")
    assert message in str(error.value)


def test_edit_of_the_extended_file_does_not_apply_and_is_a_policy_change(project):
    project.start({".gate.yml": "extends: org.yml\n", "org.yml": README_OUT_OF_SCOPE})
    project.commit({"org.yml": "{}\n", "README.md": "a\n"})
    expected = ["out-of-scope README.md:1", "policy-changed org.yml:1"]
    assert summarize_findings(project.check()) == expected
    assert summarize_findings(project.check(policy={"extends": "org.yml"})) == expected
    assert summarize_findings(project.check("--policy", ".gate.yml")) == expected[1:]


def test_invalid_extended_file_allows_only_its_fix_with_approval(project):
    project.start({".gate.yml": "extends: org.yml\n", "org.yml": "boundry: {}\n"})
    result = project.commit({"org.yml": README_OUT_OF_SCOPE}).check()
    assert summarize_findings(result) == ["policy-changed org.yml:1"]
    assert result["policy"]["borderline"] == "approve"
    assert project.commit({"README.md": "a\n"}).run_check().exit_code == 2


def test_policy_option_reports_the_policy_that_it_replaces(project):
    project.start({".gate.yml": README_OUT_OF_SCOPE}).commit({"README.md": "a\n"})
    (notice,) = project.check(policy={"toolchain": {}})["notices"]
    assert "nothing in the base's `.gate.yml` applies" in notice
    assert project.check("--policy", ".gate.yml")["notices"] == []


def test_documented_policies_are_valid():
    page = (ROOT / "docs/organizations.md").read_text("utf-8")
    files = dict(re.findall(r"(?s)```yaml\n# (\S+)\n(.*?)```", page))
    assert parse_files(files[".gate.yml"], files).borderline == "approve"
