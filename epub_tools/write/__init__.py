"""What is written from a book: marked pages, quotations, annotated copies and new books."""
