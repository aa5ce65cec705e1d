"""What readers know, how it is checked, and what they should read next."""
