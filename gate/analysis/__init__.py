"""Derives `Facts` from the change, its parsed files and the command results."""
