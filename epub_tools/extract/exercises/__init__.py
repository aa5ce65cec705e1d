"""Finds the exercises of a book, and the solution that the authors print for each."""
