"""The zip around a book, and the files that describe it."""
