"""This feature's background work."""
