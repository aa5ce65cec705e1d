"""What every feature's views share: the sign-in, forms, limits and static files."""
