"""Accumulates the usage and latency that an agent's log parser reports."""

lazy import sqlite3

from gate.extensions.agent_sessions.model import FileUsage, TokenCounts

_COLUMNS = TokenCounts._fields
_CREATE_TABLES = f"""
    PRAGMA cache_size = -16000;
    CREATE TABLE responses (id PRIMARY KEY, file, {", ".join(_COLUMNS)}) WITHOUT ROWID;
    CREATE TABLE calls (id PRIMARY KEY, file) WITHOUT ROWID;
"""
_UPSERT_RESPONSE = f"""
    INSERT INTO responses VALUES (?, ?{", ?" * len(_COLUMNS)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS)}
    WHERE excluded.file = file AND excluded.total_tokens > total_tokens
"""
_SELECT_TOKENS_BY_FILE = f"""
    SELECT file, {", ".join(f"sum({name})" for name in _COLUMNS)} FROM responses GROUP BY file
"""


class UsageCounter:
    """Counts each response and tool call once, and attributes it to the first file that has it.

    The ids of a long log may not fit in memory, so they are stored in a temporary database.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # a private file, deleted on close
        self._database.executescript(_CREATE_TABLES)
        self._file_names: list[str] = []
        self._generated_key_count = 0

    def start_file(self, name: str) -> None:
        self._file_names.append(name)

    def add_response(self, response_id: object, tokens: TokenCounts) -> None:
        """If a response has several records, keep the largest, which is the final one."""
        row = (self._create_key(response_id), len(self._file_names), *tokens)
        self._database.execute(_UPSERT_RESPONSE, row)

    def add_tool_call(self, call_id: object) -> None:
        row = (self._create_key(call_id), len(self._file_names))
        self._database.execute("INSERT OR IGNORE INTO calls VALUES (?, ?)", row)

    def sum_by_file(self) -> tuple[FileUsage, ...]:
        token_rows = self._database.execute(_SELECT_TOKENS_BY_FILE)
        tokens = {file_number: TokenCounts(*sums) for file_number, *sums in token_rows}
        call_counts = dict(self._database.execute("SELECT file, count(*) FROM calls GROUP BY file"))
        return tuple(
            FileUsage(name, tokens.get(file_number, TokenCounts()), call_counts.get(file_number, 0))
            for file_number, name in enumerate(self._file_names, 1)
        )

    def close(self) -> None:
        self._database.close()

    def _create_key(self, record_id: object) -> str | int:
        if record_id:
            return ascii(record_id)
        self._generated_key_count += 1
        return self._generated_key_count


class TurnTimer:
    """Sums the duration of turns, which excludes the idle time before each prompt."""

    def __init__(self) -> None:
        self.turn_count = 0
        self.total_seconds: float | None = None
        self.is_estimated = False
        self._started_at: float | None = None
        self._last_active_at: float | None = None
        self._has_response = False

    def start_turn(self, timestamp: float | None) -> None:
        self.end_turn()
        self._started_at = timestamp

    def record_activity(self, timestamp: float | None) -> None:
        self._has_response = True
        self._started_at = self._started_at or timestamp
        self._last_active_at = timestamp or self._last_active_at

    def end_turn(self, duration_ms: int = 0) -> None:
        """Prefer the agent's `duration_ms` to timestamps. An unanswered prompt is not a turn."""
        if duration_ms:
            self._add_seconds(duration_ms / 1000)
        elif self._started_at and self._last_active_at:
            self._add_seconds(max(0, self._last_active_at - self._started_at))
            self.is_estimated = True
        if duration_ms or self._has_response:
            self.turn_count += 1
        self._started_at, self._last_active_at, self._has_response = None, None, False

    def _add_seconds(self, seconds: float) -> None:
        self.total_seconds = round((self.total_seconds or 0) + seconds, 3)
