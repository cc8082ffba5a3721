"""The papers' terms: one to three words, after stop words and punctuation are removed."""

from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, largest, offsets_of, run_starts, scramble
from graffiti_ray.text.lexicon import STOP
from graffiti_ray.text.tokens import CHUNK_DOCUMENTS, URL, Texts, Tokens

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPACE = np.uint64(0xA0761D6478BD642F)


def content_tokens(tokens: Tokens) -> np.ndarray:
    return ((tokens.lexicon.shape[tokens.word] & STOP == 0) & (tokens.field != URL)).nonzero()[0]


def find_terms(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each occurrence's key, which is odd for a phrase, and its first and last token."""
    at = content_tokens(tokens)
    words = tokens.lexicon.exact[tokens.word[at]]
    section = tokens.document[at] * 3 + tokens.field[at]
    keys, firsts, lasts = [scramble(words, 50) * 2], [at], [at]
    hashes = words
    for more in (1, 2):
        hashes = hashes[:-1] * _SPACE + words[more:]
        whole = section[more:] == section[:-more]
        keys.append(scramble(hashes[whole], 50) * 2 + 1)
        firsts.append(at[:-more][whole])
        lasts.append(at[more:][whole])
    return np.concatenate(keys), np.concatenate(firsts), np.concatenate(lasts)


def count_terms(texts: Texts, phrase_threshold: int) -> tuple[np.ndarray, "csr_array"]:
    """Sorted keys and documents by terms, for every word and for the common phrases."""
    from scipy.sparse import csr_array, vstack

    parts = []
    for chunk in texts.chunks():
        tokens = texts.select(chunk).tokens()
        keys, firsts, _ = find_terms(tokens)
        occurrences = keys * CHUNK_DOCUMENTS + tokens.document[firsts]
        pairs, counts = np.unique(occurrences, return_counts=True)
        parts.append((pairs, counts.astype(np.uint16), tokens.documents))
    seen = np.concatenate([np.zeros(0, np.int64), *(pairs for pairs, _, _ in parts)])
    seen //= CHUNK_DOCUMENTS
    seen.sort()
    starts = run_starts(seen)
    gap = phrase_threshold - 1
    common = np.zeros(len(seen), bool)
    common[: max(len(seen) - gap, 0)] = seen[gap:] == seen[: max(len(seen) - gap, 0)]
    keys = seen[starts & (common | (seen.astype(np.uint8) & 1 == 0))]
    blocks = [csr_array((0, len(keys)), dtype=np.float32)]
    for pairs, uses, documents in parts:
        found, columns = find(keys, pairs // CHUNK_DOCUMENTS)
        where = (pairs[found] % CHUNK_DOCUMENTS, columns)
        blocks.append(csr_array((uses[found], where), (documents, len(keys)), np.float32))
    return keys, vstack(blocks, format="csr")


class Vocabulary(Struct):
    keys: np.ndarray
    idf: np.ndarray

    def weigh(self, tokens: Tokens) -> Rows:
        """Each document's terms, with count times IDF."""
        keys, firsts, _ = find_terms(tokens)
        found, terms = find(self.keys, keys)
        pairs, counts = np.unique(tokens.document[firsts[found]] << 32 | terms, return_counts=True)
        terms = pairs & 0xFFFFFFFF
        offsets = offsets_of(np.bincount(pairs >> 32, minlength=tokens.documents))
        return Rows(offsets, terms, counts * self.idf[terms].astype(float))

    def strongest(
        self, tokens: Tokens, terms: np.ndarray, strengths: np.ndarray
    ) -> list[tuple[int, int]]:
        """Where one document first has the strongest of its terms."""
        keys, firsts, lasts = find_terms(tokens)
        places = [(keys == key).argmax() for key in self.keys[terms[largest(strengths, 12)]]]
        return [(firsts[place], lasts[place] + 1) for place in places]
