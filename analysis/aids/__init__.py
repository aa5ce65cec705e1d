"""What else in a book would help with a hard section."""
