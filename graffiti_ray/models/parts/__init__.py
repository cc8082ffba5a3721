"""A collection as self-contained parts: finding them, training them and asking them."""
