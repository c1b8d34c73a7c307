"""General utilities that are independent of pull requests."""
