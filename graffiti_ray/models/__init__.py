"""The tagging models, their training and the Tagger."""
