"""`foreread fit`: one module for each shipped model."""
