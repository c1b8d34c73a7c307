"""Checks what the author states against the change and the runs."""
