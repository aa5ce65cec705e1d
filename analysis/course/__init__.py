"""Findings as a course has them: corrected, joined, and carried to a new edition."""
