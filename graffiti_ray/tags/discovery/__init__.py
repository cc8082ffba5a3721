"""Topics for a collection, from the words and phrases that its documents share."""
