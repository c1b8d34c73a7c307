"""Reads token usage, tool calls and latency from a coding agent's session log."""
