"""Extracts definitions, tests and new lines from source files, in any `Language`."""
