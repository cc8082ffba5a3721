"""The sections of graffiti.toml."""
