"""Practice as students meet it: questions in the reading, and what follows an answer."""
