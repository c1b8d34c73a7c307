import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.support.patterns import PathPatterns


@pytest.mark.parametrize(
    ("entries", "matching", "non_matching"),
    [
        (["src/"], ["src/a.py", "web/src/a/b"], ["src", "srcs/a"]),
        (["b/**/"], ["b/c/a", "b/c/d/a"], ["b/a", "c/b/c/a"]),
        (["**/"], ["b/a"], ["a"]),
        (["./src"], ["src/a.py"], ["web/src/a.py"]),
        (["."], ["a", "b/c"], []),
        (["*.{js,ts}"], ["a.js", "b/c.ts", "new\nline.js"], ["a.json"]),
        (["**", "!**/*.tsx"], ["a.ts"], ["a.tsx", "b/a.tsx"]),
        (["db/", "!db/README.md"], ["db/1.sql"], ["db/README.md"]),
        (["!db/README.md", "db/"], ["db/README.md"], []),
        (["!docs/"], [], ["docs/a", "src/a"]),
        (["app/[id]/page.tsx"], ["app/[id]/page.tsx"], ["app/[slug]/page.tsx"]),
        (["app/[user-id]/*.tsx"], ["app/[user-id]/page.tsx"], ["app/u/page.tsx"]),
        (["src\\shop\\", "lib\\**"], ["src/shop/a.py", "lib/b"], ["src/a.py"]),
        (["#notes", "a (b)/", "c[.txt"], ["#notes", "a (b)/c", "c[.txt"], ["notes"]),
    ],
)
def test_matches_only_expected_paths(entries, matching, non_matching):
    patterns = PathPatterns(entries)
    assert [path for path in matching + non_matching if path in patterns] == matching


def test_match_returns_last_matching_pattern():
    assert PathPatterns(["src/", "*.py"]).match("src/a.py") == "*.py"


def test_avoids_catastrophic_backtracking():
    assert "a" * 250 not in PathPatterns(["*a" * 40 + "b"])


segments = st.lists(
    st.sampled_from(["a", "b", "*", "**", "?", "*.x", "[ab]"]), min_size=1, max_size=3
)
globs = st.tuples(st.sampled_from(["", "/"]), segments.map("/".join), st.sampled_from(["", "/"]))
PATHS = ["a", "c.x", "b/a", "b/c.x", "a/b/a", "c/a/b/c.x", "ab/c"]


@given(st.lists(globs.map("".join), min_size=1, max_size=3))
def test_matches_git_check_ignore_without_negation(entries):
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run(["git", "init", "-q", "--template=", directory], check=True)
        Path(directory, ".gitignore").write_text("\n".join(entries))
        process = subprocess.run(
            ["git", "check-ignore", *PATHS], cwd=directory, capture_output=True
        )
    patterns = PathPatterns(entries)
    assert [path for path in PATHS if path in patterns] == process.stdout.decode().split()


def test_composed_and_decomposed_accents_match_each_other():
    assert "caf\u00e9/a.md" in PathPatterns(["cafe\u0301/*.md"])
    assert "cafe\u0301/a.md" in PathPatterns(["caf\u00e9/*.md"])
