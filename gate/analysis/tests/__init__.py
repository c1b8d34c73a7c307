"""Analyzes what the change does to the tests, and what the test runs show."""
