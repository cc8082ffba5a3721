"""The small, optional JSON files that a Tagger saves beside its model."""

from pathlib import Path

from msgspec import json

from graffiti_ray.errors import StoreError


def read_saved[Value](path: Path, kind: type[Value]) -> Value | None:
    try:
        return json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise StoreError(f"{path} cannot be read ({error}); save the model again.") from error


def write_saved(path: Path, value: object) -> None:
    """With nothing to save, there is no file."""
    path.unlink(missing_ok=True)
    if value:
        path.write_bytes(json.encode(value))
