"""A sentence encoder as one more scorer. Only `encoder` and `download` need the extra."""
