"""A batch of documents on its way from text to word IDs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from graffiti_ray.store.documents import View, unpack_text
from graffiti_ray.store.pending import PendingDocument, pending_document
from graffiti_ray.store.records import Record
from graffiti_ray.store.shards import ShardContents
from graffiti_ray.store.terms import TermStore
from graffiti_ray.text.tokenizer import document_words


def pending_words(document: PendingDocument) -> list[str]:
    text = unpack_text(document.text)
    return document_words(document.title, text.joined, document.url)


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


def garbled_documents(
    view: View, terms: TermStore, asked: Sequence[Record], held: ShardContents
) -> list[int]:
    """The IDs of those whose words in a shard are not those of their text."""
    registered = terms.words(held.term_ids.tolist())  # any others are the highest
    unknown = [None] * (len(held.term_ids) - len(registered))
    words = np.array([*registered, *unknown], object)[held.words]
    found = (record for record, has in zip(asked, held.found, strict=True) if has)
    return [
        record.id
        for record, stored in zip(found, np.split(words, held.lengths.cumsum()), strict=False)
        # One that has changed since it was asked for is no fault.
        if (now := view.record(record.id))
        and now.state == "live"
        and now.words_digest == record.words_digest
        and stored.tolist() != pending_words(pending_document(view, now))
    ]
