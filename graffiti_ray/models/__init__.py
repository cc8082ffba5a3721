"""The tagging models and their training."""
