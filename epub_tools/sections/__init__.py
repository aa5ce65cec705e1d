"""Dividing a book into sections, each with an id, a title, a kind and working links."""
