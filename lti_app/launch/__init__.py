"""Arriving from an LMS: launches, links, the picker and registration."""
