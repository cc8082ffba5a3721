"""Editing the text of a Markdown post."""
