"""Evaluates PlanGate tasks. All file access goes through a `FileReader`.

The reason and message of every `Blocker`, and the text of a `GateError` that a pull request can
cause, are part of waiver fingerprints. Do not reword them.
"""
