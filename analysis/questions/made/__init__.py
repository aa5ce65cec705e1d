"""Questions made from a book's text, for the sections that have too few of their own."""
