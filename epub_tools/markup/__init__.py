"""Parsing markup, and what its tags and roles mean."""
