"""A batch of documents on its way from text to word IDs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from graffiti_ray.document import join_text
from graffiti_ray.store.documents import unpack_text
from graffiti_ray.store.pending import PendingDocument
from graffiti_ray.text.tokenizer import document_words


def pending_words(document: PendingDocument) -> list[str]:
    text = unpack_text(document.text)
    return document_words(document.title, join_text(text.description, text.page), document.url)


class TokenizedBatch:
    def __init__(self, documents: Sequence[PendingDocument]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._documents = documents
        self._numbered = [
            np.fromiter(map(numbers.__getitem__, pending_words(document)), np.int32)
            for document in documents
        ]
        self.words = list(numbers)  # distinct: only these travel to the cache

    def with_ids(self, ids: NDArray[np.uint32]) -> list[tuple[int, bytes, NDArray[np.uint32]]]:
        """Rows for the shard, given the ID of each of `words`."""
        return [
            (document.id, document.digest, ids[numbered])
            for document, numbered in zip(self._documents, self._numbered, strict=True)
        ]
