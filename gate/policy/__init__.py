"""Loads the `Policy` from `.gate.yml`, and detects the commands that it does not specify."""
