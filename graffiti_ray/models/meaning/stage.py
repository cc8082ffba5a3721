"""An encoder with the collection's vectors: what `--meaning` adds to a model."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import compress
from pathlib import Path

import numpy as np
from msgspec import Struct

from graffiti_ray.models import storage
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.meaning.encoder import (
    Encode,
    EncoderFiles,
    encoder_of,
    passage,
)
from graffiti_ray.models.meaning.index import MOST_DOCUMENTS, Encoded, MeaningIndex
from graffiti_ray.models.stage_files import ENCODER_FILE, MEANING_FILE
from graffiti_ray.models.suggestion import Example, Query


class Meaning(Struct, frozen=True):
    files: EncoderFiles
    index: MeaningIndex

    @classmethod
    def fit(
        cls,
        files: EncoderFiles,
        examples: Iterable[Example],
        vocabulary: Iterable[str] = (),
        encode: Encode | None = None,
    ) -> Meaning:
        encode = encode or encoder_of(files).encode
        documents = Encoded.of(most_telling(examples), encode)
        return cls(files, MeaningIndex.of(documents, vocabulary, encode))

    @classmethod
    def load(cls, folder: Path) -> Meaning | None:
        """None for a model that was trained without."""
        if not (folder / MEANING_FILE).exists():
            return None
        files = storage.read(EncoderFiles, folder / ENCODER_FILE)
        return cls(files, storage.read(MeaningIndex, folder / MEANING_FILE))

    def learnt(
        self, examples: Sequence[Example], gone: Iterable[str] = (), encode: Encode | None = None
    ) -> Meaning:
        encode = encode or self.encode
        documents = Encoded.of(examples, encode)
        return Meaning(self.files, self.index.updated(documents, key_hashes(gone), encode))

    def vectors(self, queries: Sequence[Query]) -> np.ndarray:
        return self.encode([passage(query.title, query.text) for query in queries], False)

    def encode(self, texts: Sequence[str], names: bool) -> np.ndarray:
        """The encoder is not even started for the documents that the model was trained on."""
        vectors = np.zeros((len(texts), self.files.dimensions), np.int8)
        missing = np.ones(len(texts), bool)
        if not names:
            found, known = self.index.look_up(texts)
            vectors[found], missing[found] = known, False
        if missing.any():
            rest = list(compress(texts, missing))
            vectors[missing] = encoder_of(self.files).encode(rest, names)
        return vectors


def most_telling(examples: Iterable[Example]) -> list[Example]:
    """As many as an index holds: the tagged before the others, and the newest of each."""
    return nlargest(
        MOST_DOCUMENTS, examples, lambda e: (bool(e.tags or e.rejected), e.date or "", e.key)
    )
