"""Annotated copies of a book, and the feeds from which e-readers fetch them."""
