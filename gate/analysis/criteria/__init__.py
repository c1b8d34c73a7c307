"""Finds the evidence for each acceptance criterion."""
