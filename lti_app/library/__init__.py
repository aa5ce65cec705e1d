"""A course's books: uploads, editions, analyses and course copies."""
