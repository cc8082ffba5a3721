"""Everything in a model directory."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find
from graffiti_ray.models.blend.model import BlendModel
from graffiti_ray.models.names import Names
from graffiti_ray.models.papers.atr import AtrModel
from graffiti_ray.models.papers.graffiti import GraffitiModel
from graffiti_ray.models.papers.similar import SimilarModel
from graffiti_ray.models.spelling import Spelling
from graffiti_ray.models.storage import Strings
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.text.language import Language
from graffiti_ray.text.lexicon import hash_texts


class Catalogue(Struct):
    """The tagged documents that the model learned from, oldest first."""

    titles: Strings
    urls: Strings
    labels: Rows
    key_hashes: np.ndarray  # sorted
    key_rows: np.ndarray

    @classmethod
    def of(cls, keys: list[str], titles: list[str], urls: list[str], labels: Rows) -> "Catalogue":
        hashes = hash_texts(keys)
        order = hashes.argsort(kind="stable")
        return cls(Strings.of(titles), Strings.of(urls), labels, hashes[order], order)

    def rows(self, keys: list[str]) -> np.ndarray:
        """Each key's document, or -1."""
        rows = np.full(len(keys), -1)
        found, places = find(self.key_hashes, hash_texts(keys))
        rows[found] = self.key_rows[places]
        return rows


class Trained(Struct):
    settings: ModelSettings
    language: Language
    tags: list[str]
    uris: list[str] | None
    commonest: np.ndarray  # the tags, by falling use
    open_vocabulary: bool
    names: Names
    spelling: Spelling
    catalogue: Catalogue
    held_out: np.ndarray  # (tags, 2): uses on held-out examples, and those found in the top five
    graffiti: GraffitiModel
    atr: AtrModel
    similar: SimilarModel
    blend: BlendModel
