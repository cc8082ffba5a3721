"""The Ray actors: each a thin shell over a plain class."""
