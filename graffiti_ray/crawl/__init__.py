"""HTTP client, politeness and feed polling."""
