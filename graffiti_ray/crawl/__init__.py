"""Fetching pages, polling feeds, and what both leave in the store."""
