"""Exporting and erasing what is stored about people."""
