"""The index of definitions and references, and the analyzers that are built on it."""
