"""Starting, finding and ending Ray, and what the actors need to run on it."""
