"""Compares the head with the base: which further runs a result requires, and what they show."""
