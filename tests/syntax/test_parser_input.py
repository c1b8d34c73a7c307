import pytest

from gate.pipeline import REGISTRY

OVERLOADS = """interface A {
  <T>(a: T): B<T>
  // é
  <
    T extends C = {},
  >(a: T): [T]
  <const T>(): T;
  <T, U>(): U
}
type D = {
  (): void
\t<T = undefined>(): T
}
"""
SOURCES = {
    "Query.cs": "var a = from _ in b\n    from c in d\n    select c;\nvoid Run() {}\n",
    "IDefault.cs": "interface A {\n void Run()\n#if B\n { }\n#else\n ;\n#endif\n}\n",
    "Base.cs": "class A\n#if B\n : IDisposable\n#endif\n{ void Run() {} }\n",
    "Constructor.kt": "class A\n// Trusted.\ninternal constructor(b: B) : C {\n fun Run() {}\n}\n",
    "Slot.kt": "fun Run(\n a: @Composable (B.(C.D) -> Unit)? = null,\n) {}\n",
    "overloads.ts": f"{OVERLOADS}function Run() {{}}\n",
    "overloads.tsx": f"{OVERLOADS}const Run = () => (\n  <A>(b)</A>\n)\n",
    "Overloads.vue": f"<script>\n{OVERLOADS}function Run() {{}}\n</script>\n",
    "mock.ts": "const a = await load<typeof import('@b/c')>()\nconst { Run } = a\n",
    "page.php": "<p>é</p><?php if ($a): ?>\n<b><?= $a ?></b><?php endif; function Run() {} ?>\n",
    "Page.vue": "<template>é {{ a < b }}</template>\n<script>function Run() {}</script>\n",
    "Page.svelte": "<script>function Run() {}</script>\n{#if a}<!-- */ -->{/if}\n",
}


@pytest.mark.parametrize("path", SOURCES)
def test_valid_code_parses_with_its_offsets_unchanged(path):
    text = SOURCES[path]
    source = REGISTRY.parse_file(path, text)

    assert source.find_all("ERROR") == []
    assert source.root.find(regex="^Run$").range().start.index == text.index("Run")
    assert list(map(len, source.code_lines)) == list(map(len, source.lines))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Comment.cs", "/*\n#if false\n*/\nRun();\n/*\n#endif\n*/\n"),
        ("Verbatim.cs", 'var a = @"\n#if false\n";\nRun();\nvar b = @"\n#endif\n";\n'),
        ("Raw.cs", 'var a = """\n#if false\n""";\nRun();\nvar b = """\n#endif\n""";\n'),
        ("Format.cs", 'var a = $@"\n#if false\n";\nRun();\nvar b = $@"\n#endif\n";\n'),
        ("Branch.cs", "#if UNDEFINED\n/*\n#endif\nRun();\n// */\n"),
        ("call.ts", "Run\n  <T>(a)\n"),
        ("shell.php", "<?php\n$a = `echo ?>`;\nRun();\n$b = `echo <?php `;\n"),
    ],
)
def test_delimiter_in_a_comment_or_string_does_not_hide_code(path, text):
    source = REGISTRY.parse_file(path, text)

    assert "Run" in [call.callee for call in source.calls]
