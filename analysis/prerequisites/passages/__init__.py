"""The earlier passages that each section needs."""
