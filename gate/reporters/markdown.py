"""The pull request comment. The verdict and top findings come first; details are collapsed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from textwrap import indent

from msgspec import Struct

from gate.model.result import (
    CheckResult,
    FindingEntry,
    ReviewPass,
    WaiverEntry,
)
from gate.reporters import labels
from gate.reporters.checklist import Checklist, find_checklist, get_hint
from gate.reporters.checks import format_check, summarize_checks
from gate.reporters.dimensions import format_dimensions
from gate.reporters.evidence import (
    EVIDENCE_HEADINGS,
    EvidenceRow,
    describe_gaps,
    describe_unlisted_faults,
    is_change_unexecuted,
    list_rows,
)
from gate.reporters.task_sections import MAX_CHECKLIST_ITEMS, format_criterion, format_task_sections
from gate.support.formatting import format_count, format_title
from gate.support.markup import (
    escape_text,
    format_code_block,
    format_code_span,
    format_details,
    format_table_row,
)

MAX_COMMENT_BYTES = 65_000
"""GitHub accepts 65,536 characters in a comment, and one fewer in a check run."""

_MAX_TOP_FINDINGS = 3
_MAX_TOP_FUNCTIONS = 5
_LIST_LIMITS = (200, 100, 50, 25, 12, 6, 3, 1, 0)
_VERDICT_ICONS = {"pass": "✅", "borderline": "👀", "fail": "❌"}
_LEVEL_ICONS = {"block": "❌", "review": "👀", "warn": "⚠️", "note": "ℹ️"}


class CommentContext(Struct, frozen=True):
    """Information from GitHub that a result does not contain."""

    build_file_url: Callable[[str, int | None], str | None] = lambda _path, _line: None
    commit: str | None = None
    """The pull request's head, if the result is for a test merge."""
    run_url: str | None = None
    approval_status: str = ""
    """Markdown, which is empty if no approval is required."""
    accepts_waivers: bool = False


def render_comment(
    result: CheckResult, context: CommentContext | None = None, max_bytes: int = MAX_COMMENT_BYTES
) -> str:
    """Drop the least severe items of every list until the comment fits in `max_bytes`."""
    for max_items in _LIST_LIMITS:
        comment = _CommentRenderer(result, context or CommentContext(), max_items).render()
        if len(comment.encode()) <= max_bytes:
            break
    return comment


def render_error(message: str, context: CommentContext) -> str:
    remedy = "Nothing was verified, so this is not a pass. Fix the cause and re-run the job."
    footer = _format_footer(context, context.commit)
    return f"### 🛑 Could not judge\n\n{format_code_block(message, 30)}\n\n{remedy}\n\n{footer}\n"


class _CommentRenderer(Struct, frozen=True):
    result: CheckResult
    context: CommentContext
    max_items: int
    """The limit for each list."""

    def render(self) -> str:
        result, run = self.result, self.result["run"]
        is_passing = result["verdict"] == "pass"
        is_skipped = is_passing and result.get("nothing_changed")
        dimensions, harness = format_dimensions(result), self._format_harness_score()
        icon = "➖" if is_skipped else _VERDICT_ICONS[result["verdict"]]
        sections = (
            f"### {icon} {labels.format_headline(result)}",
            " ".join(self._format_summary()),
            *self._format_findings(),
            self._format_list(
                [*describe_gaps(result), *result["notices"]],
                lambda notice: f"> ℹ️ {escape_text(notice)}\n>",
            ),
            self._format_list(result["waivers"], self._format_waiver),
            *self._format_evidence(),
            "" if is_passing else dimensions,
            *format_task_sections(result, self.max_items),
            self._format_checks(),
            format_details("Scores", f"{dimensions}\n\n{harness}") if is_passing else harness,
            self._format_model_review(),
            _format_footer(
                self.context,
                self.context.commit or run["head"],
                f"against {format_code_span(run['base_name'])}",
                f"reproduce with {format_code_span(run['reproduce'])}",
            ),
        )
        return "\n\n".join(filter(None, sections)) + "\n"

    def _format_summary(self) -> Iterator[str]:
        result = self.result
        yield escape_text(result["evidence_summary"])
        passed_count = sum(c["counts"]["passed"] for c in result["auto_checks"] if "counts" in c)
        if passed_count and result["verdict"] == "pass" and not is_change_unexecuted(result):
            yield f"{format_count(passed_count, 'test')} passed."
        delta = result["run"].get("deltas", {}).get("total")
        if delta and not result.get("nothing_changed"):
            yield f"{'Up' if delta > 0 else 'Down'} {abs(delta):.1f} since the last run."
        if self.context.approval_status:
            yield self.context.approval_status

    def _format_list[T](
        self, items: Sequence[T], format_item: Callable[[T], str], separator: str = "\n"
    ) -> str:
        return labels.format_limited_list(items, format_item, self.max_items, separator)

    def _format_link(self, entry: labels.Location) -> str:
        """Return a space and the location of `entry`, as a link if it has a URL."""
        if not entry["path"]:
            return ""
        label = format_code_span(labels.format_location(entry))
        url = self.context.build_file_url(entry["path"], entry["line"])
        return f" [{label}]({url})" if url else f" {label}"

    def _format_findings(self) -> Iterator[str]:
        checklist = find_checklist(self.result)
        findings = [
            f for f in self.result["findings"] if not checklist or f is not checklist.finding
        ]
        top_findings = [
            finding
            for finding in findings[: min(_MAX_TOP_FINDINGS, self.max_items)]
            if finding["level"] == findings[0]["level"] != "note"
        ]
        if self.result["verdict"] == "pass":
            yield "\n".join(f"- {self._format_title(finding)}" for finding in top_findings)
            top_findings = []
        elif checklist and checklist.finding is self.result["findings"][0]:
            # Less severe findings stay collapsed.
            top_findings = [f for f in top_findings if f["level"] == checklist.finding["level"]]
        yield from (self._format_finding(finding, is_brief=True) for finding in top_findings)
        if checklist:
            yield self._format_checklist(checklist)
        yield self._format_other_findings(findings[len(top_findings) :], bool(top_findings))

    def _format_checklist(self, checklist: Checklist) -> str:
        finding, criteria = checklist
        shown = criteria[: min(MAX_CHECKLIST_ITEMS, self.max_items)]
        items = [format_criterion(entry["description"], get_hint(entry)) for entry in shown]
        if omitted_count := len(criteria) - len(shown):
            items.append(f"- … and {omitted_count:,} more, under Criteria")
        return "\n".join([self._format_title(finding), *items, "", *self._format_remedy(finding)])

    def _format_title(self, finding: FindingEntry) -> str:
        icon, message = _LEVEL_ICONS[finding["level"]], escape_text(finding["message"])
        return f"{icon} **{message}**{self._format_link(finding)}"

    def _format_finding(self, finding: FindingEntry, *, is_brief: bool = False) -> str:
        lines = [self._format_title(finding)]
        if (evidence := finding["evidence"]) != finding["message"]:
            excerpt = evidence.split("\n\n")[0] if is_brief else evidence
            lines.append(format_code_block(excerpt, max_lines=6 if is_brief else 12))
        return "\n".join(filter(None, (*lines, *self._format_remedy(finding))))

    def _format_remedy(self, finding: FindingEntry) -> tuple[str, str]:
        level = finding["level"]
        metadata = [format_code_span(finding["rule"])]
        if level != "block" and finding["points"]:
            metadata.append(f"−{finding['points']:g} {format_title(finding['dimension'])}")
        if self.context.accepts_waivers and level in ("block", "review"):
            command = format_code_span(f"/gate waive {finding['fingerprint']} REASON")
            metadata.append(f"a maintainer can reply {command}")
        return escape_text(finding["remedy"]), f"<sub>{' · '.join(metadata)}</sub>"

    def _format_other_findings(self, findings: Sequence[FindingEntry], follows_top: bool) -> str:
        nouns = {"block": "blocker", "review": "finding", "warn": "warning", "note": "note"}
        counts = ", ".join(
            format_count(count, nouns[level]) + (" to review" if level == "review" else "")
            for level, count in Counter(finding["level"] for finding in findings).items()
        )
        body = self._format_list(findings, self._format_finding, separator="\n\n")
        return format_details(f"Also: {counts}" if follows_top else counts, body)

    def _format_waiver(self, waiver: WaiverEntry) -> str:
        finding = waiver["finding"]
        return (
            f"> 🔓 Waived by **{escape_text(waiver['by'])}**: {escape_text(waiver['reason'])}\n"
            f"> <sub>{escape_text(finding['message'])}{self._format_link(finding)}</sub>\n>"
        )

    def _format_evidence(self) -> Iterator[str]:
        def format_row(row: EvidenceRow) -> str:
            name = row.function["name"]
            link = self._format_link({"path": row.path, "line": row.function["line"]})
            code = f"{link} {format_code_span(name) if name else ''}".strip()
            return format_table_row(code, *row.format_counts())

        def format_table(rows: Sequence[EvidenceRow]) -> str:
            header = f"{format_table_row(*EVIDENCE_HEADINGS)}\n|:--|--:|--:|\n"
            return header + self._format_list(rows, format_row) if rows else ""

        rows = list_rows(self.result)
        yield format_table(rows[:_MAX_TOP_FUNCTIONS])
        other_rows = rows[_MAX_TOP_FUNCTIONS:]
        summary = format_count(len(other_rows), "more changed function")
        yield format_details(summary, format_table(other_rows))
        yield describe_unlisted_faults(rows)

    def _format_checks(self) -> str:
        checks = self.result["auto_checks"]
        return format_details(summarize_checks(checks), self._format_list(checks, format_check))

    def _format_harness_score(self) -> str:
        """Collapsed, because a second total beside the first would look like a second verdict."""
        score = labels.format_harness_score(self.result, escape_text)
        body = f"{score}\n\n{labels.HARNESS_SCORE_NOTE}" if score else ""
        return format_details("Harness Score, for trends only", body)

    def _format_model_review(self) -> str:
        def format_pass(entry: ReviewPass) -> str:
            comments = self._format_list(
                entry["remarks"], lambda c: f"-{self._format_link(c)} {escape_text(c['text'])}"
            )
            subject = escape_text(entry["subject"])
            return f"- {subject}: {entry['verdict']}\n{indent(comments, '  ')}"

        if not (review := self.result["harness"].get("opinion")):
            return ""
        source = f"From {format_code_span(review['model'])}. {escape_text(review['note'])}"
        body = f"{source}\n\n{self._format_list(review['passes'], format_pass)}"
        return format_details("A model's opinion, which does not count toward the verdict", body)


def _format_footer(context: CommentContext, commit: str | None, *details: str) -> str:
    log_link = context.run_url and f"[log]({context.run_url})"
    parts = ("Scoregate", commit and format_code_span(commit[:7]), *details, log_link)
    return f"<sub>{' · '.join(filter(None, parts))}</sub>"
