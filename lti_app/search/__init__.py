"""Finding a place in a book."""
