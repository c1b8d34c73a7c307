"""The Harness Score, its optional model review, and its trend over stored results."""
