"""Practice questions: the book's own, and those made from its text."""
