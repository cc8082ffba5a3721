"""The one HTTP client: guarded, polite and bounded."""
