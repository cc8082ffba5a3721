"""Graffiti learns how you tag web documents and tags new ones the same way."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graffiti_ray.errors import GraffitiError

if TYPE_CHECKING:
    from graffiti_ray.operations.collection import Collection
    from graffiti_ray.operations.frames import to_frame
    from graffiti_ray.operations.tagger import Tagger

__all__ = ["Collection", "GraffitiError", "Tagger", "to_frame"]

# Imported late, so that `graffiti --help` loads no numpy.
_MODULES = {"Collection": "collection", "Tagger": "tagger", "to_frame": "frames"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"graffiti_ray.operations.{_MODULES[name]}"), name)
