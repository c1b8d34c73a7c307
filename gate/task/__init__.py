"""Finds a pull request's tasks and parses them into `Task`, with one reader for each format.

The text of every parse error is part of waiver fingerprints.
"""
