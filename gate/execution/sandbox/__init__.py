"""Temporary copies of a tree that use the checkout's installed packages, but not its code."""
