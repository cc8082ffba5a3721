"""Graffiti learns how you tag web documents and tags new ones the same way."""

from typing import TYPE_CHECKING, Any

from graffiti_ray.errors import GraffitiError

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger

__all__ = ["GraffitiError", "Tagger"]


def __getattr__(name: str) -> Any:
    # Imported late so that `graffiti --help` loads no numpy.
    if name == "Tagger":
        from graffiti_ray.operations.tagger import Tagger

        return Tagger
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
