"""The interfaces that ecosystems implement, the objects that they receive, and the registry."""
