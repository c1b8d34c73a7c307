"""Measures which tests execute the changed statements, and which faults in them they detect."""
