"""Searches the code for the endpoints, models, components and files that a task declares."""
