"""Highlights, notes, flags and replies."""
