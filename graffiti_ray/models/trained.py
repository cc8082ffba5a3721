"""The trained models of one part of a collection."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, pick
from graffiti_ray.models.blend.model import BlendModel
from graffiti_ray.models.names import Names
from graffiti_ray.models.papers.atr import AtrModel
from graffiti_ray.models.papers.graffiti import GraffitiModel
from graffiti_ray.models.papers.similar import SimilarModel
from graffiti_ray.models.spelling import Spelling
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.text.language import Language


class ExampleKeys(Struct):
    """The hash of each example's identity, oldest first. A model knows no more of a document."""

    hashes: np.ndarray
    order: np.ndarray  # that sorts them

    @classmethod
    def of(cls, hashes: np.ndarray) -> ExampleKeys:
        return cls(hashes, hashes.argsort(kind="stable"))

    def extended(self, hashes: np.ndarray) -> ExampleKeys:
        """With later examples. A key that was there before is now found among these."""
        order = hashes.argsort()
        places = self.hashes.searchsorted(hashes[order], sorter=self.order)
        order = np.insert(self.order, places, order + len(self.hashes))
        return ExampleKeys(np.concatenate([self.hashes, hashes]), order)

    def rows(self, hashes: np.ndarray) -> np.ndarray:
        """Each key's example, or -1."""
        if not len(self.hashes):
            return np.full(len(hashes), -1)
        rows = pick(self.order, self.hashes.searchsorted(hashes, sorter=self.order))
        return np.where(self.hashes[rows] == hashes, rows, -1)


class Trained(Struct):
    settings: ModelSettings
    language: Language
    tags: list[str]
    uris: list[str] | None
    commonest: np.ndarray  # the tags, by falling use
    open_vocabulary: bool
    names: Names
    spelling: Spelling
    keys: ExampleKeys
    held_out: np.ndarray  # (tags, 2): uses on held-out examples, and those that got a "yes"
    graffiti: GraffitiModel | None  # the papers' models can be left out
    atr: AtrModel | None
    similar: SimilarModel | None
    blend: BlendModel

    @property
    def labels(self) -> Rows:
        """Examples by tags."""
        return self.blend.scorers.history.labels
