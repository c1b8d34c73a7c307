"""Finds the sentences of a task that forbid changes to a path."""

from collections.abc import Iterator, Sequence

from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.markdown import Block

_PATH = r"(?:`[\w./*@\[\]-]+`|[\w.*@/-]*(?:/[\w*-]*|\.[A-Za-z]\w{0,9}))"
_PATH_LIST = (
    rf"(?:(?:the|any(?:thing| files?) (?:in|under)) )?(?:(?:files?|directory|folder) )?"
    rf"(?P<paths>{_PATH}(?:(?:,? (?:and|or|nor)|,) {_PATH}){{0,20}})"
    r"(?: (?:files?|module|directory|folder))?"
)
_CLAUSE_START = r"(?i)(?:^\W{0,4}|[,:] | (?:but|and) )(?:please,? )?"
_CLAUSE_END = (
    r"(?: (?:at all|for (?:this|now)|in this (?:pr|pull request|change|task|issue)))?(?:,? please)?"
    r"(?:[.!;]*$|[,:] | [(–—-]| (?:because|since|as (?:it|they|that))\b)"
)
_PROHIBITIONS = (
    rf"{_CLAUSE_START}(?:(?:do not|don['’]?t|never|you (?:must|should|may) not) "
    r"(?:touch|change|modify|edit|alter|make (?:any )?changes to)"
    r"(?: or (?:touch|change|modify|edit|delete))?"
    rf"|avoid (?:touching|changing|modifying|editing)) {_PATH_LIST}{_CLAUSE_END}",
    rf"{_CLAUSE_START}(?:leave|keep) {_PATH_LIST} "
    rf"(?:alone|untouched|unchanged|as (?:it )?is){_CLAUSE_END}",
    rf"{_CLAUSE_START}{_PATH_LIST} (?:(?:must|should)(?: not|n['’]t) "
    r"(?:change|be (?:touched|changed|modified|edited))"
    r"|(?:must|should) (?:stay|remain) (?:untouched|unchanged)"
    rf"|(?:is|are) off[ -]limits){_CLAUSE_END}",
)
_PROHIBITION_KEYWORD = (
    r"(?i)(?:n['’]?t|not|never|avoid)\W{1,9}(?:be\s+)?(?:touch|chang|modif|edit|alter|make)"
    r"|alone|untouched|unchanged|\bas\s+(?:it\s+)?is\b|limits"
)
_CONDITION = r"(?i)\b(?:if|unless|except|until|when|otherwise|instead|other than|regenerat\w+)\b"
_FILE_NAME = r"[/*]|\.[a-z]\w{0,9}$|file$"
_MAX_SENTENCE_LENGTH = 400


def may_contain_prohibition(text: str) -> bool:
    return bool(compile_regex(_PROHIBITION_KEYWORD).search(text))


def find_prohibited_paths(blocks: Sequence[Block]) -> Iterator[str]:
    """Yield the paths in sentences such as "Please don't touch `a.py`".

    A change to such a path blocks, so a sentence with a condition or a narrower object is ignored.
    """
    for sentence in _split_sentences(blocks):
        if compile_regex(_CONDITION).search(markdown.remove_code_spans(sentence)):
            continue
        for pattern in _PROHIBITIONS:
            if match := compile_regex(pattern).search(sentence):
                for word in compile_regex(_PATH).findall(match["paths"]):
                    if compile_regex(_FILE_NAME).search(path := word.strip("`")):
                        yield path


def _split_sentences(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if block.kind in ("text", "item") and may_contain_prohibition(block.text):
            sentences = markdown.split_sentences(block.text)
            yield from (text for text in sentences if len(text) <= _MAX_SENTENCE_LENGTH)
