"""Documents as TF-IDF vectors of stems, word pieces, word pairs and sites.

A term is a number of 31 bits: a hash (29 bits), then its kind (2 bits).
"""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, best_per_row, narrowed, run_starts, scramble, search
from graffiti_ray.text.lexicon import SITE_WORD, STOP
from graffiti_ray.text.tokens import TEXT, Tokens

STEM, PIECE, PAIR, SITE = range(4)  # the kinds of term
TERM_BITS, _KIND_BITS, _WEIGHT_BITS = 31, 2, 8
_IS_WHOLE = np.array([kind in (STEM, SITE) for kind in range(4)])
_KIND_WEIGHTS = np.array([1.0, 0.45, 0.75, 1.0], np.float32)
_RARE_WEIGHTS = _KIND_WEIGHTS * np.array([0.5, 0.5, 0, 0.5], np.float32)  # in one document at most
_FIELD_WEIGHTS = np.array([10, 32, 8])  # in eighths
_LEAD_BONUS = 8  # in eighths, for the text's first word; it fades from there
_STOP_WEIGHT = 0.4
_MOST_TERMS = 180
# A term costs a search as many steps as it has documents. Beyond the first 200 of them, its value
# must earn that: its square must be at least this much times its share of the documents.
_FREE_DOCUMENTS = 200
_LEAST_WORTH = np.array([0.003, 0.2, 0.003, 0], np.float32)  # by kind; pieces mostly repeat stems
_SPACE = np.uint64(0xA0761D6478BD642F)


def term_ids(hashes: np.ndarray, kind: int | np.ndarray) -> np.ndarray:
    terms = scramble(hashes, TERM_BITS - _KIND_BITS)
    terms <<= _KIND_BITS
    terms |= kind
    return terms


def kind_of(terms: np.ndarray) -> np.ndarray:
    return terms & ((1 << _KIND_BITS) - 1)


def is_whole(terms: np.ndarray) -> np.ndarray:
    """Stems and sites, as against pieces and pairs."""
    return _IS_WHOLE.take(kind_of(terms))


def find_terms(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Each occurrence's term and first token."""
    lexicon, word = tokens.lexicon, tokens.word
    stems, stop = lexicon.stem[word], lexicon.shape[word] & STOP > 0
    slight = stop & (lexicon.length[word] < 4)
    pieces = lexicon.pieces.take(word, axis=0).ravel()
    has_piece = pieces.nonzero()[0]
    pairs = (tokens.follows[1:] & ~(slight[1:] | slight[:-1] | stop[1:] & stop[:-1])).nonzero()[0]
    hashes = np.concatenate([stems, pieces[has_piece], stems[pairs] * _SPACE + stems[pairs + 1]])
    kinds = np.array([STEM, PIECE, PAIR]).repeat([len(word), len(has_piece), len(pairs)])
    kinds[(lexicon.kind[word] == SITE_WORD).nonzero()] = SITE
    return term_ids(hashes, kinds), np.concatenate([np.arange(len(word)), has_piece // 3, pairs])


def count_terms(tokens: Tokens) -> Rows:
    """Documents by terms. A word counts for more in the title and early in the text.

    One sort does it, of numbers laid out as: document, term (31 bits), weight (8 bits).
    """
    terms, at = find_terms(tokens)
    lead = (tokens.field == TEXT) * (_LEAD_BONUS * 30 // (tokens.position + 30))
    weights = _FIELD_WEIGHTS[tokens.field] + lead
    stop = tokens.lexicon.shape[tokens.word] & STOP > 0
    weights[stop] = weights[stop] * _STOP_WEIGHT
    packed = (tokens.document << TERM_BITS + _WEIGHT_BITS | weights)[at] | terms << _WEIGHT_BITS
    packed.sort()
    cells = packed >> _WEIGHT_BITS
    starts = run_starts(cells).nonzero()[0]
    counts = np.add.reduceat(packed & ((1 << _WEIGHT_BITS) - 1), starts) / 8
    cells = cells[starts]
    return Rows.of(cells >> TERM_BITS, cells & ((1 << TERM_BITS) - 1), counts, tokens.documents)


class Frequencies(Struct):
    """In how many documents each term is, untagged ones included."""

    documents: int
    terms: np.ndarray  # sorted: those in two documents or more
    counts: np.ndarray

    @classmethod
    def of(cls, parts: list[Rows]) -> Frequencies:
        terms, counts = np.unique(np.concatenate([p.columns for p in parts]), return_counts=True)
        return cls(sum(map(len, parts)), terms[counts > 1], narrowed(counts[counts > 1]))

    def count(self, terms: np.ndarray) -> np.ndarray:
        """1 for a term that is in one document or none."""
        terms = terms.astype(self.terms.dtype, copy=False)
        if not len(self.terms):
            return np.ones(terms.shape, np.float32)
        places = search(self.terms, terms)
        counts = self.counts.take(places, mode="clip").astype(np.float32)
        counts[self.terms.take(places, mode="clip") != terms] = 1
        return counts

    def idf(self, counts: np.ndarray) -> np.ndarray:
        return np.log((self.documents + 3) / (np.minimum(counts, self.documents) + 1))

    def weigh(self, counts: Rows) -> Rows:
        """Vectors of length 1, less the terms that say little and are costly to search for.

        Rare terms stay in: a text of mostly unknown words is then near to no example, and
        documents that are learnt later can meet on them.
        """
        found, kinds = self.count(counts.columns), kind_of(counts.columns).astype(np.int64)
        weights = np.where(found > 1, _KIND_WEIGHTS[kinds], _RARE_WEIGHTS[kinds])
        values = np.log1p(counts.values) * self.idf(found) ** 0.75 * weights
        kept = values.nonzero()[0]
        owners = counts.owners()[kept]
        if len(kept) > _MOST_TERMS:
            best = np.sort(best_per_row(owners, values[kept], _MOST_TERMS)[0])
            kept, owners = kept[best], owners[best]
        values = values[kept]
        values = values / np.sqrt(np.bincount(owners, values * values))[owners]
        costs = (found - _FREE_DOCUMENTS) * _LEAST_WORTH[kinds]
        at = (values * values * (self.documents + 1) > costs[kept]).nonzero()[0]
        return Rows.of(owners[at], counts.columns[kept[at]], values[at], len(counts))

    def without_rare_terms(self, vectors: Rows) -> Rows:
        """The terms that can link two of the counted documents."""
        return vectors.where(self.count(vectors.columns) > 1)
