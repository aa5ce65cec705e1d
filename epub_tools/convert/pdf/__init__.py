"""A PDF as an EPUB: its text in reading order, and where each word stands on its pages."""

from_pdf = None  # until formats.py stops naming it; `files.convert` calls `convert_pdf`
