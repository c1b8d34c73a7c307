"""The resource usage of an agent session. The metric names are released JSON keys."""

from typing import NamedTuple


class TokenCounts(NamedTuple):
    """Only `total_tokens` and `completion_tokens` are comparable across agents."""

    total_tokens: int = 0
    input_tokens: int = 0
    cached_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    completion_tokens: int = 0
    reasoning_tokens: int = 0


class FileUsage(NamedTuple):
    """What one log file contributes to its session."""

    file_name: str
    tokens: TokenCounts
    tool_call_count: int


class Session(NamedTuple):
    agent: str
    files: tuple[FileUsage, ...]
    """The main log, followed by the logs of its sub-agents."""
    unsupported_metrics: tuple[str, ...]
    """The fields of `TokenCounts` that this agent does not record."""
    turn_count: int
    latency_seconds: float | None
    is_latency_estimated: bool
    """The duration of at least one turn was derived from timestamps."""
    skipped_line_count: int

    def get_metrics(self) -> dict[str, float | None]:
        return {
            "latency_seconds": self.latency_seconds,
            "turn_count": self.turn_count,
            **self.sum_usage(*self.files),
        }

    def sum_usage(self, *files: FileUsage) -> dict[str, int | None]:
        """Add up `files`. If they record no tokens at all, the token counts are None, not 0."""
        tokens = TokenCounts(*map(sum, zip(*(file.tokens for file in files), strict=True)))
        usage: dict[str, int | None] = {"tool_call_count": sum(f.tool_call_count for f in files)}
        for name, count in tokens._asdict().items():
            is_recorded = tokens.total_tokens and name not in self.unsupported_metrics
            usage[name] = count if is_recorded else None
        return usage
