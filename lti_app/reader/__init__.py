"""A book's contents and sections, with what each feature adds around them."""
