"""One reader per format, all yielding Document."""
