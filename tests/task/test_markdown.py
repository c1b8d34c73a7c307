from gate.task import markdown
from gate.task.markdown import Block


def test_parses_each_block_kind():
    page = (
        "# Title <!-- hint -->\r\n<!-- - [ ] a sample\r\n\r\n-->\r\n"
        "3. [x] Done `<!--`\r\n   - [ ] Nested\r\n\r\n"
        "| A | B |\r\n|---|---|\r\n| 1 | 2 |\r\n\r\n```Gate\r\n<!-- kept -->\r\n```\r\n"
        "<details><summary>More</summary>\r\n- [link](x)\r\n</details>\r\n"
    )
    assert markdown.parse_markdown(page) == [
        Block("heading", "Title", 1),
        Block("item", "Done `<!--`", 1, "3", "x"),
        Block("item", "Nested", 2, "", ""),
        Block("row", "A | B", 0, "head", cells=("A", "B")),
        Block("row", "1 | 2", cells=("1", "2")),
        Block("code", "<!-- kept -->\n", 0, "gate"),
        Block("heading", "More", 3),
        Block("item", "[link](x)", 1),
    ]


def test_section_includes_its_subsections():
    blocks = markdown.parse_markdown("Intro\n## **One**\na\n### Two\nb\n## Three\nc\n")
    assert [(s.title, [b.text for b in s.blocks]) for s in markdown.split_sections(blocks)] == [
        ("", ["Intro"]),
        ("One", ["a", "Two", "b"]),
        ("Two", ["b"]),
        ("Three", ["c"]),
    ]
    assert markdown.find_section_blocks(blocks, "^three") == [Block("text", "c")]


def test_plain_text_keeps_code_and_globs():
    text = "**Bold** [a](b)\n`**x**` src/** **/*.py"
    assert markdown.to_plain_text(text) == "Bold a `**x**` src/** **/*.py"
