import pytest

from gate.support import documents
from gate.support.errors import GateError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.yml", "---\ngoal: é\n---\n"), ("a.json", '{\n"goal": "é"}'), ("a.toml", 'goal = "é"\n')],
)
def test_parses_any_encoding_and_line_ending(name, text, encoding, line_ending):
    assert documents.parse_document(text.replace("\n", line_ending).encode(encoding), name) == {
        "goal": "é"
    }


def test_converts_no_break_spaces_in_syntax():
    text = "a:\n\xa0\xa0-\xa0db/\xa0\nb:\xa0c\xa0d\n"
    assert documents.parse_document(text.encode(), "a.yml") == {"a": ["db/"], "b": "c\xa0d"}


def test_parses_yaml_1_1_booleans_and_dates_as_strings():
    parsed = documents.parse_document(b"[off, no, on, 2027-01-02, true, False]", "a.yml")
    assert parsed == ["off", "no", "on", "2027-01-02", True, False]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.yml", b"a: 1\nb: caf\xe9", "line 2: not UTF-8"),
        ("a.yml", b"a:\n\tb: 1", "line 2.*not tabs"),
        ("a.yml", b"a:\n  - *.py", "line 2.*quotes"),
        ("a.yml", b"a: Fix: this", "holds a colon"),
        ("a.yml", b"a: 1\na: 2", "line 2: the key `a` is given twice"),
        ("a.yml", b"a: 1\n---\nb: 2", "several documents"),
        ("a.yml", b"a: !!python/name:os.system", "line 1"),
        ("a.json", b'{"a": 1, "a": 2}', "given twice"),
        ("a.json", b'{"a": 1,}', "line 1"),
        ("a.toml", b"```toml\na = 1\n```", "code fence"),
        ("a.toml", b"a = ", "a.toml: Invalid"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_parse_error_describes_cause(name, data, message):
    with pytest.raises(GateError, match=message):
        documents.parse_document(data, name)


def test_nan_is_not_taken_for_a_duplicate_key():
    assert list(documents.parse_document(b'{"a": NaN}', "a.json")) == ["a"]
