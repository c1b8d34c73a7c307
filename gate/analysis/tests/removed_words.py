"""Finds the words that a change removes from both the tests and the production code."""

from gate.analysis.context import AnalysisContext
from gate.analysis.tests.test_changes import TestChanges
from gate.model.change import FileChange
from gate.support.code_text import compile_regex, extract_words

_COMMENT_OR_PLAIN_STRING = r"""(?s:"{3}.*?"{3}|/\*.*?\*/)|"[^"{\n]*+"|'[^'{\n]*+'|(?:# |// ).*"""
_KEYWORDS = {"assert", "if", "is", "in", "not", "and", "or", "new", "None", "null", "nil"}


def find_removed_words(context: AnalysisContext) -> set[str]:
    """Return the words that are removed from the tests and also from the production code."""
    tests, change, roles = context.test_changes, context.change, context.roles
    candidates = _collect_removed_test_words(tests)
    if not candidates:
        return set()
    files = [f for f in change.files if roles.is_source(f.path) and not roles.is_test(f.path)]
    words = {word for file in files for word in _filter_removed_words(context, file, candidates)}
    if words:  # The unchanged tests are searched as text, as parsing them costs far more.
        text = "\n".join(test.text for _, test in tests.unchanged)
        words -= extract_words(compile_regex(_COMMENT_OR_PLAIN_STRING).sub(" ", text))
    for file in files:
        if words and file.new and (outline := context.index.get_outline(change.head, file.path)):
            words -= {definition.name for definition in outline.definitions}
    return words


def _collect_removed_test_words(tests: TestChanges) -> set[str]:
    texts = [text for _, test in tests.removed for text in (*test.names, *test.body.literals)]
    for (_, old), (_, new) in tests.matched:
        old_texts = {*old.body.parameter_sets, *old.assertion_texts}
        texts += old_texts.difference(new.body.parameter_sets, new.assertion_texts)
    words = {word for word in extract_words(" ".join(texts)) if not word[0].isdigit()}
    return words.difference(_KEYWORDS, *(new.test.names for _, new in tests.matched))


def _filter_removed_words(
    context: AnalysisContext, file: FileChange, candidates: set[str]
) -> set[str]:
    """Return the `candidates` that the production code in `file` no longer contains."""
    words = candidates & extract_words("\n".join(context.index.get_deleted_lines(file)))
    outline = context.index.get_base_test_outline(file)
    if words and outline and outline.test_regions:
        production_lines = (
            text
            for number, text in file.get_removed_lines().items()
            if not any(number in region for region in outline.test_regions)
        )
        words &= extract_words("\n".join(production_lines))
    return words - extract_words(file.new.read_text()) if words and file.new else words
