"""A project's dependencies, and the resolution of its imports. Nothing here uses the network."""
