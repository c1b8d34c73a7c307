import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gate.reporters.markdown import MAX_COMMENT_BYTES, CommentContext, render_comment
from gate.support import markup
from tests.support.results import create_finding, create_result

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FRAGMENTS = [
    *"`*_~|\\[]()<>&!#$@:-+=.1a \t\n\r\u202e\u2028é😀",
    *("```", "    ", "<b>", "</details>", "<!--", "&lt;", "@octocat", "#12", "GH-1", ":x:", "---"),
    *("[a](b)", "https://example.com", "www.example.com", "\n\n", "1. ", "> "),
]
untrusted_text = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)


def parse_structure(markdown):
    """Return all tokens other than text and code."""
    tokens = [t for block in PARSER.parse(markdown) for t in (block, *(block.children or ()))]
    markup_tokens = [t for t in tokens if t.type not in ("text", "code_inline", "inline")]
    return [(t.type, t.content if "html" in t.type else "") for t in markup_tokens]


def extract_plain_text(markdown):
    tokens = [t for block in PARSER.parse(markdown) for t in block.children or ()]
    return " ".join(t.content for t in tokens if t.type == "text")


def render_with_text(text):
    entry = create_finding(path=text, message=text, evidence=f"{text}\n{text}", remedy=text)
    return render_comment(create_result(entry, entry | {"level": "warn"}, text=text))


@settings(max_examples=150)
@given(untrusted_text.filter(str.strip))
def test_untrusted_text_creates_no_markup(text):
    comment = render_with_text(text)
    assert parse_structure(comment) == parse_structure(render_with_text("plain"))
    assert not re.search(r"[@$\u202e]|#\d|GH-\d|://|www\.|:x:", extract_plain_text(comment))


@given(untrusted_text.map(lambda text: re.sub("[`\r\u202e\u2028]", "", text)))
def test_escaping_preserves_text(text):
    tokens = [t for block in PARSER.parse(markup.escape_text(text)) for t in block.children or ()]
    assert "".join(token.content for token in tokens) == " ".join(text.split())


@settings(max_examples=5)
@given(st.sampled_from(["😀", "`", "\x00", "*", "@ ", "a\n"]), st.sampled_from([1, 30, 3000]))
def test_comment_fits_the_size_limit(fragment, count):
    text = fragment * 2000
    entry = create_finding(path=text, message=text, evidence=text + "!", remedy=text)
    result = create_result(*[entry] * count, text=text)
    for key in ("notices", "criteria", "waivers", "auto_checks"):
        result[key] *= min(count, 30)
    assert len(render_comment(result).encode()) <= MAX_COMMENT_BYTES


def test_truncated_comment_keeps_blockers_and_counts_omitted_findings():
    blockers = [create_finding(message=f"Blocker {n}.") for n in range(20)]
    comment = render_comment(
        create_result(*blockers, *[create_finding(level="warn", evidence="x" * 900)] * 1000)
    )
    assert all(f"Blocker {n}." in comment for n in range(20))
    omitted_count = int(re.search(r"and ([\d,]+) more", comment)[1].replace(",", ""))
    assert comment.count("⚠️") + omitted_count == 1000


def test_visible_part_shows_the_verdict_location_and_remedy():
    context = CommentContext(
        build_file_url=lambda path, line: f"https://host/{path}#L{line}", accepts_waivers=True
    )
    visible = render_comment(
        create_result(create_finding(), create_finding(level="warn", message="Minor.")), context
    )
    visible = visible.partition("<details>")[0]
    assert visible.startswith("### ❌ Blocked · 9.0 / 10\n")
    assert "[`tests/test_cart.py:4`](https://host/tests/test_cart.py#L4)" in visible
    assert all(
        part in visible for part in ("250 == 350", "Fix `total`.", "/gate waive 3fa9c1d2e4b5")
    )
    assert "Minor." not in visible
    assert "Harness" not in render_comment(create_result()).partition("<details>")[0]


@pytest.mark.parametrize(
    "expected",
    [
        "for trends only</summary>\n\n82.5 / 100 on 3 of 4 parts (compliance 90, compile 100,",
        "does not affect the verdict",
        "from Prices, **self-declared**",
        "A model's opinion, which does not count toward the verdict",
        "Out of scope: Prices",
        "Waived by **Prices**: Prices",
        "> ℹ️ Prices",
        "Criteria: 1 for you to check",
    ],
)
def test_every_part_of_the_result_is_shown(expected):
    assert expected in render_comment(create_result())


def test_unmeasured_dimension_has_no_score(shop):
    comment = shop.commit(append={"README.md": "More.\n"}).run_check(
        "--no-run", "--format=markdown"
    )
    assert "| Focus | not measured | 15% |" in comment.stdout
    assert "Harness" not in comment.stdout


def test_passing_comment_collapses_the_scores_and_the_details_of_warnings():
    result = create_result(create_finding(level="warn"), notices=[], waivers=[], task=None)
    visible, _, collapsed = render_comment(result).partition("<details>")
    assert visible.split("\n\n") == [
        "### ✅ Passed · 9.0 / 10",
        "Prices",
        "- ⚠️ **`test_total` fails.** `tests/test_cart.py:4`",
        "",
    ]
    assert all(part in collapsed for part in ("Fix `total`.", "| Dimension |"))
    assert "| Dimension |" in render_comment(create_result(create_finding())).split("<details>")[0]
