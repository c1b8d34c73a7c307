"""The script blocks of Vue and Svelte components. Their markup counts only as references."""

import re
from copy import replace

from gate.ecosystems.javascript.api import TYPESCRIPT_API
from gate.ecosystems.javascript.language import TYPESCRIPT
from gate.plugins.language import NEVER, ParserInput, TestSyntax
from gate.support.code_text import blank_markup, blank_text, compile_regex

# An unterminated construct ends with the file, which keeps matching linear in time.
_SCRIPT_BLOCK = (
    r"""(?is)(?<!["'`])<script(?=[\s>])(?P<attributes>(?:[^>"']|"[^"]*+"?|'[^']*+'?)*+)"""
    r"(?:(?<=/)>|\Z|>(?P<code>.*?)(?:</script\b|\Z))"
)
_DATA_TYPE = r"""\btype=["']?(?:[\w/+]*json|importmap|speculationrules|text/(?:x-)?template)\b"""
_JSX_LANGUAGE = r"""\blang=["']?[jt]sx\b"""
_INERT_MARKUP = r"(?is)<!--.*?(?:-->|\Z)|<(script|style|pre|code)(?=[\s>]).*?(?:</\1|\Z)"
_EXPRESSION_START = r"""\{[#:@]?\w*|(?:\s[@:]|\sv-)[\w:.-]+=["']"""
_MARKUP_BINDING = (
    r"""(?:v-for|v-slot[\w:-]*|slot-scope|#[\w-]+)="[^"]*|\blet:[^\s>]*"""
    r"|\{(?:#each[^}]* as |[#:](?:await|then|catch|snippet)|@const)[^}]*"
)


def _extract_scripts(text: str) -> ParserInput:
    parts, position, parser = [], 0, None
    for block in compile_regex(_SCRIPT_BLOCK).finditer(text):
        if not block["code"] or compile_regex(_DATA_TYPE).search(block["attributes"]):
            continue
        if compile_regex(_JSX_LANGUAGE).search(block["attributes"]):
            parser = "tsx"
        # The semicolon replaces the tag's `>`, and separates two blocks on one line.
        parts += [blank_markup(text[position : block.start("code") - 1]), ";", block["code"]]
        position = block.end("code")
    scripts = "".join(parts) + blank_markup(text[position:])
    return TYPESCRIPT.extract_code(scripts)._replace(parser=parser)


def _find_markup_call(text: str, name: str) -> int | None:
    """Find `name(` in an expression, or `name` as an event handler, unless the markup binds it."""
    markup = compile_regex(_INERT_MARKUP).sub(lambda match: blank_text(match[0]), text)
    word = rf"(?<![\w$.-]){re.escape(name)}(?![\w$-])"
    if re.search(word, " ".join(compile_regex(_MARKUP_BINDING).findall(markup))):
        return None
    call = rf"""(?:{_EXPRESSION_START})[^{{}}"'`]{{0,200}}?{word}\("""
    handler = rf"""\s(?:@|v-on:|on:?)[\w:.|-]+=["{{]{word}["}}]"""
    match = re.search(f"{call}|{handler}", markup)
    return markup.count("\n", 0, match.end()) + 1 if match else None


_API = replace(
    TYPESCRIPT_API,
    private=rf"\A\s*(?:async )?(?:function|const|let)\b|{TYPESCRIPT_API.private}",
    module_marker="",
    # Markup spells components and directives in kebab case, and SvelteKit called `load` itself.
    implicit_name=rf"{TYPESCRIPT_API.implicit_name}|^(?:v?[A-Z]|\$\$|(?:pre)?load$)",
    implicit_path=NEVER,
    dynamic_lookup=rf"{TYPESCRIPT_API.dynamic_lookup}|\b(?:mixins|extends):|\bmap[A-Z]\w+\(",
    find_markup_call=_find_markup_call,
)
VUE = replace(
    TYPESCRIPT,
    name="vue",
    parsers={".vue": "typescript"},
    extract_code=_extract_scripts,
    code_prefix="<script>\n",
    # The compiler adds exports and rewrites statements.
    parse_exports=None,
    statement_syntax=None,
    api=_API,
    test_syntax=TestSyntax(),
    patterns=replace(
        TYPESCRIPT.patterns,
        suppression_comment=(
            rf"{TYPESCRIPT.patterns.suppression_comment}|^\W*(?:svelte-ignore|@vue-ignore)"
        ),
    ),
)
SVELTE = replace(VUE, name="svelte", parsers={".svelte": "typescript"})
