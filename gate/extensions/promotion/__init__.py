"""Verifies promotion bundles: the recorded runs that justify replacing a skill with a candidate.

The text of every error, reason and warning of a bundle is part of waiver fingerprints. Do not
reword it. Each `check_*` function yields one such text per problem.
"""
