"""A PDF shown as its own pages, under the text that was extracted from them."""
