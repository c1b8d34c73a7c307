"""Identifies the changed statements by their content, so that two checks can pair them."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from gate.model.change import Change
from gate.model.roles import is_doc
from gate.model.test_id import TestId
from gate.model.tracing import Statement, Trace
from gate.support.cache import calculate_digest


class StatementKeys:
    def __init__(self, change: Change, statements: Sequence[Statement]) -> None:
        self._change = change
        self.statements = statements

    @cached_property
    def keys(self) -> list[str]:
        """The key of each statement. It stays the same if other statements are edited."""
        keys, counts = [], Counter[tuple[str, ...]]()
        for statement in self.statements:
            lines = self._lines_by_path[statement.path]
            content = (statement.path, *(lines[line - 1] for line in statement.lines))
            counts[content] += 1
            keys.append(calculate_digest(content, counts[content]))
        return keys

    def digest_executed_code(self, trace: Trace, tests: Collection[TestId]) -> str:
        """Digest the change without its documents and the statements that `tests` do not run."""
        indexes = {index for index, test in enumerate(trace.tests) if test in tests}
        executed = [
            (self.keys[number], bisect(self._other_lines[statement.path], statement.lines[0]))
            for number, statement in enumerate(self.statements)
            if trace.untraced
            or number in trace.shared
            or not indexes.isdisjoint(trace.test_indexes.get(number, ()))
        ]
        return calculate_digest(self._other_content_digest, sorted(tests), executed)

    @cached_property
    def _lines_by_path(self) -> dict[str, list[str]]:
        paths = {statement.path for statement in self.statements}
        return {path: self._change.head.read_text(path).split("\n") for path in paths}

    @cached_property
    def _other_lines(self) -> dict[str, list[int]]:
        """The numbers of the lines that belong to no changed statement, by path."""
        excluded: dict[str, set[int]] = defaultdict(set)
        for statement in self.statements:
            excluded[statement.path].update(statement.lines)
        return {
            path: [line for line in range(1, len(lines) + 1) if line not in excluded[path]]
            for path, lines in self._lines_by_path.items()
        }

    @cached_property
    def _other_content_digest(self) -> str:
        content: dict[str, object] = {
            path: self._change.head.get_entry(path)
            for path in self._change.by_path
            if not is_doc(path)
        }
        for path, numbers in self._other_lines.items():
            content[path] = [self._lines_by_path[path][line - 1] for line in numbers]
        return calculate_digest(content)
