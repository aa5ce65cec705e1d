"""What readers know, how it is checked, and what they should read next."""

KNOWN = 0.8  # from this probability up, a concept is left out of plans
