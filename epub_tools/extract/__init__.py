"""What the analysis needs from finished pages: their text, glossary, index and language."""
