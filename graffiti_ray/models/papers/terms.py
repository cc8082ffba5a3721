"""The papers' terms: one to three words, after stop words and punctuation are removed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import (
    Rows,
    find,
    largest,
    narrowed,
    offsets_of,
    pair,
    run_starts,
    scramble,
    unpair,
)
from graffiti_ray.text.lexicon import STOP
from graffiti_ray.text.tokens import URL, Tokens

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPACE = np.uint64(0xA0761D6478BD642F)
# An occurrence is sorted as one number: its hash, a bit for being a phrase, and its document.
_KEY_BITS, _DOCUMENT_BITS = 49, 13
CHUNK_DOCUMENTS = 1 << _DOCUMENT_BITS


def content_tokens(tokens: Tokens) -> np.ndarray:
    return ((tokens.lexicon.shape[tokens.word] & STOP == 0) & (tokens.field != URL)).nonzero()[0]


def find_terms(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each occurrence's key, which is odd for a phrase, and its first and last token."""
    at = content_tokens(tokens)
    words = tokens.lexicon.exact[tokens.word[at]]
    section = tokens.document[at] * 3 + tokens.field[at]
    keys, firsts, lasts = [scramble(words, _KEY_BITS) * 2], [at], [at]
    hashes = words
    for more in (1, 2):
        hashes = hashes[:-1] * _SPACE + words[more:]
        whole = section[more:] == section[:-more]
        keys.append(scramble(hashes[whole], _KEY_BITS) * 2 + 1)
        firsts.append(at[:-more][whole])
        lasts.append(at[more:][whole])
    return np.concatenate(keys), np.concatenate(firsts), np.concatenate(lasts)


class TermCounts(Struct):
    """The terms of one chunk of documents."""

    keys: np.ndarray  # sorted
    postings: Rows  # terms by documents, with the counts
    documents: int

    @classmethod
    def of(cls, tokens: Tokens) -> TermCounts:
        keys, firsts, _ = find_terms(tokens)
        occurrences = keys << _DOCUMENT_BITS | tokens.document[firsts]
        pairs, counts = np.unique(occurrences, return_counts=True)
        keys = pairs >> _DOCUMENT_BITS
        starts = run_starts(keys).nonzero()[0]
        offsets = np.append(starts, len(pairs)).astype(np.int32)
        postings = Rows(offsets, narrowed(pairs % CHUNK_DOCUMENTS), narrowed(counts))
        return cls(keys[starts], postings, tokens.documents)

    def matrix(self, keys: np.ndarray) -> csr_array:
        """These terms by the chunk's documents."""
        from scipy.sparse import csr_array

        found, rows = find(self.keys, keys)
        lengths = np.zeros(len(keys), np.int64)
        kept = self.postings.select(rows)
        lengths[found] = kept.lengths()
        arrays = kept.values.astype(np.int32), kept.columns, offsets_of(lengths)
        return csr_array(arrays, (len(keys), self.documents))


def sum_frequencies(chunks: Sequence[TermCounts]) -> tuple[np.ndarray, np.ndarray]:
    """Every term's key, and its documents in all the chunks."""
    keys = np.concatenate([chunk.keys for chunk in chunks])
    order = keys.argsort(kind="stable")  # which only has to merge sorted runs
    starts = run_starts(keys := keys[order])
    documents = np.concatenate([chunk.postings.lengths() for chunk in chunks])[order]
    return keys[starts], np.bincount(starts.cumsum() - 1, documents)


def compact(matrix: csr_array) -> Rows:
    """Counts, in the smallest types that hold them."""
    return Rows(matrix.indptr.astype(np.int32), narrowed(matrix.indices), narrowed(matrix.data))


class Vocabulary(Struct):
    keys: np.ndarray
    idf: np.ndarray

    def weigh(self, tokens: Tokens) -> Rows:
        """Each document's terms, with count times IDF."""
        keys, firsts, _ = find_terms(tokens)
        found, terms = find(self.keys, keys)
        pairs, counts = np.unique(pair(tokens.document[firsts[found]], terms), return_counts=True)
        documents, terms = unpair(pairs)
        offsets = offsets_of(np.bincount(documents, minlength=tokens.documents))
        return Rows(offsets, terms, counts * self.idf[terms].astype(float))

    def strongest(
        self, tokens: Tokens, terms: np.ndarray, strengths: np.ndarray
    ) -> list[tuple[int, int]]:
        """Where one document first has the strongest of its terms."""
        keys, firsts, lasts = find_terms(tokens)
        places = [(keys == key).argmax() for key in self.keys[terms[largest(strengths, 12)]]]
        return [(firsts[place], lasts[place] + 1) for place in places]
