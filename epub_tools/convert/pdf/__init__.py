"""A PDF as an EPUB: its text in reading order, and where each word stands on its pages."""
