"""Making a book's markup and styles safe, and fit for our page."""
