"""How strict a project's checks are, according to its scripts and settings files."""
