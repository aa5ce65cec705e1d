"""How hard each section's ideas are, where in it, and why. The badge goes by this."""
