"""Runs the project's commands on the head and the base, and returns `ExecutionResults`."""
