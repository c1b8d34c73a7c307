import pytest

from gate.support.shell import ShellCommand, edit_arguments, split_commands


def test_reports_text_and_operators():
    script = "A=é ruff check 'a b' \\\n x > log 2>&1 y | tee || true # a; b\n\nset +e &&\n  z"
    assert split_commands(script) == [
        ShellCommand("A=é ruff check 'a b'   x > log 2>&1 y", "", "|"),
        ShellCommand("tee", "|", "||"),
        ShellCommand("true", "||", "\n"),
        ShellCommand("set +e", "\n", "&&"),
        ShellCommand("z", "&&", ""),
    ]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", []),
        ("if [ -f a ]; then (pytest); fi", ["if [ -f a ]", "then (pytest)", "fi"]),
        ("pytest -k 'a; b' --x=\"c d\"", ["pytest -k 'a; b' --x=\"c d\""]),
        ("$(PYTHON) -m pytest $(ARGS) $$X", ["$(PYTHON) -m pytest $(ARGS) $$X"]),
        ("cat <<END\nblack .\nEND\nmypy", ["cat <<END", "mypy"]),
        ("echo 'a\nb'; mypy", ["echo 'a\nb'", "mypy"]),
    ],
)
def test_splits_at_unquoted_operators(script, expected):
    assert [command.text for command in split_commands(script)] == expected


@pytest.mark.parametrize("invalid", ["echo 'a", "if x; then", "a ) b", "${{ a.b }}", "a \udc80"])
def test_syntax_error_affects_only_its_line(invalid):
    assert split_commands(f"{invalid}\nruff check .")[-1].text == "ruff check ."


def test_splits_long_pipeline():
    assert len(split_commands("a | " * 5000 + "b")) == 5001


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("tool check --fix . && x --fix", "tool check --safe . && x --fix"),
        ("A=1 bin/tool check --fixable > log --fix", "A=1 bin/tool check --safe --fixable > log"),
        ("uv run --frozen tool check", "uv run --frozen tool check --safe"),
        ("launch tool check; x -m tool check", "launch tool check --safe; x -m tool check --safe"),
        ('a="$(tool check --fix)"', 'a="$(tool check --safe)"'),
        ("bash -ec 'a && tool check'", "bash -ec 'a && tool check --safe'"),
        ("install tool check; tool format", "install tool check; tool format"),
        ("echo 'a; tool check'", "echo 'a; tool check'"),
    ],
)
def test_edits_arguments_of_matching_invocations(script, expected):
    edited = edit_arguments(
        script, ("tool", "check"), add=["--safe"], remove=["--fix"], launchers=["launch"]
    )
    assert edited == expected
