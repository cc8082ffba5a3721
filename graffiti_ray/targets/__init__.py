"""Export formats and write-back."""
