"""The model of a whole collection. It needs neither Ray nor the rest of the store."""

from os import PathLike
from pathlib import Path

from graffiti_ray.errors import NoModelError, StoreError
from graffiti_ray.models import storage
from graffiti_ray.models.suggester import Suggester
from graffiti_ray.models.trained import Trained


class TagModel(Suggester):
    @classmethod
    def load(cls, path: str | PathLike[str]) -> "TagModel":
        """From a store, a folder with a `.graffiti` store in it, or a model directory."""
        root = Path(path).expanduser()
        for link in (root / "model", root / ".graffiti" / "model", root):
            while True:
                directory = link.resolve()
                try:
                    if (directory / storage.MANIFEST).is_file():
                        return cls(storage.load(Trained, directory))
                except StoreError:
                    if link.resolve() == directory:
                        raise
                if link.resolve() == directory:  # or else a newer model was just published
                    break
        raise NoModelError(f"There is no model in {root}; run `graffiti train` first.")
