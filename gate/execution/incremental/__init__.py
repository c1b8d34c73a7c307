"""Shortens a local check with what the previous check of the same checkout found."""
