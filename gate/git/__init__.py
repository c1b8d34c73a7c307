"""Reads a git repository: revisions, trees, and the diff from which a `Change` is built."""
