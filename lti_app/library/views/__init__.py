"""This feature's pages and endpoints."""
