"""Ray actors, their start-up and their placement."""
