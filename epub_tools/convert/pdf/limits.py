"""The largest PDF that is taken."""

MAX_PAGES = 2000
MAX_BYTES = 500_000_000
