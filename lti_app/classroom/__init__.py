"""How a class is getting on, and its groups."""
