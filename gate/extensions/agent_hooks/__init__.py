"""The stop hook of coding agents, and its installation."""
