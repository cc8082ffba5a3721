"""Page to text to words to terms."""
