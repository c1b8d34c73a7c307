"""`gate replay`: check past commits."""

import gc
import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from gate.cli import EXIT_ERROR, parse_positive_int, write_stdout
from gate.git.history import History
from gate.git.repository import Repository, open_repository
from gate.git.tree import DiskDirectory
from gate.github.shared_policy import create_local_policy_reader
from gate.model.findings import Level
from gate.model.policy import RemotePolicyReader
from gate.model.request import CheckRequest
from gate.model.result import CheckResult, FindingEntry, Verdict
from gate.pipeline import create_policy_loader, run_check
from gate.reporters import format_json
from gate.scoring.scores import calculate_dimension_score, calculate_total_score, decide_verdict
from gate.support.errors import GateError
from gate.support.formatting import format_count, truncate_text
from gate.support.progress import PROGRESS
from gate.support.secrets import get_environment_secrets, redact
from gate.support.terminal import escape_control_characters

# Without `--run`, this rule would fire on every change to code.
_EXCLUDED_RULE = "nothing-ran"
_VERDICTS = ("pass", "borderline", "fail")


class Commit(NamedTuple):
    oid: str
    parent: str
    """Empty for a root commit and at the boundary of a shallow clone."""
    subject: str


class CommitEntry(TypedDict):
    commit: str
    subject: str
    verdict: Verdict | Literal["skipped", "error"]
    reason: str | None
    """The explanation for `skipped` or `error`."""
    nothing_ran: bool
    findings: list[FindingEntry]


class Summary(TypedDict):
    judged: int
    verdicts: dict[str, int]
    nothing_ran: int
    rules: dict[str, int]
    """The number of commits that each rule fired on."""
    commands_run: bool
    findings: dict[str, int]
    """The number of findings at each level."""
    findings_by_rule: dict[str, dict[str, int]]


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    last_help = "the number of commits (default: 20)"
    add_argument("--last", type=parse_positive_int, default=20, metavar="N", help=last_help)
    add_argument("--head", default="HEAD", metavar="REF", help="the newest commit (default: HEAD)")
    add_argument(
        "--policy", type=Path, metavar="FILE", help="use this policy instead of each commit's"
    )
    add_argument(
        "--run",
        action="store_true",
        dest="runs_commands",
        help="run each commit's commands, in sandboxes",
    )
    add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run_subcommand(options: Namespace) -> int:
    entries: list[CommitEntry] = []
    read_remote_policy = create_local_policy_reader()
    with open_repository(Path.cwd()) as repository:
        if options.policy:  # report an invalid policy once, not per commit
            loader = create_policy_loader(read_remote_policy)
            loader.load_file(options.policy, DiskDirectory(repository.root))
        for commit in _iter_first_parents(repository, options.head, options.last):
            with PROGRESS.show_step(f"commit {len(entries) + 1} of {options.last}"):
                entries.append(_replay_commit(repository, commit, options, read_remote_policy))
            gc.collect(0)  # free the check's reference cycles: `launch` makes collections rare
            if options.format == "text":
                write_stdout(escape_control_characters(_format_entry(entries[-1])) + "\n")
    summary = _summarize_entries(entries, options.runs_commands)
    if options.format == "json":
        write_stdout(format_json({"commits": entries, "summary": summary}))
    else:
        write_stdout("\n".join(_format_summary(summary)) + "\n")
    return EXIT_ERROR if summary["verdicts"]["error"] else 0


def _iter_first_parents(repository: Repository, head: str, max_count: int) -> Iterator[Commit]:
    records = repository.run_fields(
        "log", "-z", "--first-parent", "--no-show-signature", "--encoding=UTF-8",
        f"--max-count={max_count}", "--format=%H%n%P%n%s",
        History(repository).resolve_commit(head), "--",
    )  # fmt: skip
    for record in records:
        oid, parents, subject = record.split("\n", 2)
        yield Commit(oid, parents.partition(" ")[0], subject)


def _replay_commit(
    repository: Repository,
    commit: Commit,
    options: Namespace,
    read_remote_policy: RemotePolicyReader,
) -> CommitEntry:
    secrets = get_environment_secrets(os.environ)
    entry = CommitEntry(
        commit=commit.oid,
        subject=redact(commit.subject, secrets),
        verdict="skipped",
        reason=None,
        nothing_ran=False,
        findings=[],
    )
    if not commit.parent:
        if History(repository).get_parents(commit.oid):
            entry["reason"] = "This shallow clone ends here. Run `git fetch --unshallow`."
        else:
            entry["reason"] = "The root commit has no base."
        return entry
    request = CheckRequest(
        directory=repository.root,
        base=commit.parent,
        head=commit.oid,
        policy_file=options.policy,
        read_remote_policy=read_remote_policy,
        skip_reason=None if options.runs_commands else "this is a replay",
        use_model_review=False,
    )
    try:
        result = run_check(request)
    except GateError as error:
        entry["verdict"], entry["reason"] = "error", redact(str(error), secrets)
        return entry
    excluded_rule = None if options.runs_commands else _EXCLUDED_RULE
    entry["findings"] = [f for f in result["findings"] if f["rule"] != excluded_rule]
    entry["nothing_ran"] = any(f["rule"] == _EXCLUDED_RULE for f in result["findings"])
    entry["verdict"] = _recalculate_verdict(result, entry["findings"])
    return entry


def _recalculate_verdict(result: CheckResult, findings: Sequence[FindingEntry]) -> Verdict:
    """Return the verdict that `result` would have with only `findings`."""
    dimensions = {name: entry.copy() for name, entry in result["dimensions"].items()}
    for name, entry in dimensions.items():
        if entry["score"] is not None:
            dimension_findings = [finding for finding in findings if finding["dimension"] == name]
            entry["score"] = calculate_dimension_score(dimension_findings)
    policy, total = result["policy"], calculate_total_score(dimensions)
    return decide_verdict(findings, total, policy["pass_at"], policy["fail_under"])


def _count_rules(entry: CommitEntry) -> Counter[str]:
    return Counter(finding["rule"] for finding in entry["findings"] if finding["level"] != "note")


def _summarize_entries(entries: Sequence[CommitEntry], commands_run: bool) -> Summary:
    verdict_counts = Counter[str](entry["verdict"] for entry in entries)
    rule_counts = Counter(rule for entry in entries for rule in _count_rules(entry))
    findings = [finding for entry in entries for finding in entry["findings"]]
    rule_ids = sorted({finding["rule"] for finding in findings})
    return Summary(
        judged=sum(verdict_counts[verdict] for verdict in _VERDICTS),
        verdicts={name: verdict_counts[name] for name in (*_VERDICTS, "skipped", "error")},
        nothing_ran=sum(entry["nothing_ran"] for entry in entries),
        rules=dict(rule_counts.most_common()),
        commands_run=commands_run,
        findings=_count_levels(findings),
        findings_by_rule={
            rule: _count_levels(f for f in findings if f["rule"] == rule) for rule in rule_ids
        },
    )


def _count_levels(findings: Iterable[FindingEntry]) -> dict[str, int]:
    counts = Counter[str](finding["level"] for finding in findings)
    return {level.value: counts[level] for level in Level}


def _format_entry(entry: CommitEntry) -> str:
    rules = (rule if n == 1 else f"{rule} ×{n}" for rule, n in _count_rules(entry).items())
    details = " ".join((entry["reason"] or ", ".join(rules)).split())
    subject = truncate_text(entry["subject"], 50)
    return f"{entry['commit'][:9]}  {entry['verdict']:<10}  {subject:<50}  {details}".rstrip()


def _format_summary(summary: Summary) -> Iterator[str]:
    def format_row(name: str, count: int) -> str:
        return f"  {name:<22}{count:>6,} {count / max(summary['judged'], 1):>7.1%}"

    commands_run = summary["commands_run"]
    suffix = "" if commands_run else ", with no commands run"
    yield f"\n{format_count(summary['judged'], 'commit')} judged{suffix}."
    yield from (format_row(verdict, summary["verdicts"][verdict]) for verdict in _VERDICTS)
    if error_count := summary["verdicts"]["error"]:
        yield f"{format_count(error_count, 'commit')} could not be judged."
    if not commands_run and (count := summary["nothing_ran"]):
        yield f"Excluded `{_EXCLUDED_RULE}` from {format_count(count, 'commit')} that changed code."
    if summary["rules"]:
        yield "\nCommits by rule"
        yield from (format_row(rule, count) for rule, count in summary["rules"].items())
        command = "gate check" if commands_run else "gate check --no-run"
        yield f"\nFor one commit's findings: {command} --base COMMIT~ --head COMMIT"
