"""Guessing declared tags, with no tagged document to learn from."""
