"""The staff's say over a book: badges, terms, prerequisites and aids, and their history."""
