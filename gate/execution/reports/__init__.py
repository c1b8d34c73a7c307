"""Parsers of the report formats that many stacks share."""
