"""The [serve] section of graffiti.toml."""

from msgspec import Struct


class ServeSettings(Struct, frozen=True, forbid_unknown_fields=True):
    project_id: str = "graffiti"
