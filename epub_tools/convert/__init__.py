"""Other kinds of document, each turned into an EPUB."""
