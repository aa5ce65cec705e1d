"""A course as every feature sees it: its members, books and edits."""
