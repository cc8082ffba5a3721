"""Documents as TF-IDF vectors of stems, word pieces, word pairs and sites."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, best_per_row, run_starts, scramble
from graffiti_ray.text.lexicon import SITE_WORD, STOP
from graffiti_ray.text.tokens import TEXT, Tokens

STEM, PIECE, PAIR, SITE = range(4)  # a term's two lowest bits
_KIND_WEIGHTS = np.array([1.0, 0.45, 0.75, 1.0], np.float32)
_FIELD_WEIGHTS = np.array([10, 32, 8])  # in eighths
_LEAD_BONUS = 8  # in eighths, for the text's first word; it fades from there
_STOP_WEIGHT = 0.4
_MOST_TERMS = 180
_COMMONEST = 0.3  # a term in more of the documents says little and costs much
_SPACE = np.uint64(0xA0761D6478BD642F)


def term_ids(hashes: np.ndarray, kind: int | np.ndarray) -> np.ndarray:
    return scramble(hashes, 29) << 2 | kind


def find_terms(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Each occurrence's term and first token."""
    lexicon, word = tokens.lexicon, tokens.word
    stems, stop = lexicon.stem[word], lexicon.shape[word] & STOP > 0
    slight = stop & (lexicon.length[word] < 4)
    pieces = lexicon.pieces.take(word, axis=0).ravel()
    has_piece = pieces.nonzero()[0]
    pairs = (tokens.follows[1:] & ~(slight[1:] | slight[:-1] | stop[1:] & stop[:-1])).nonzero()[0]
    terms = [
        term_ids(stems, (lexicon.kind[word] == SITE_WORD) * SITE),
        term_ids(pieces[has_piece], PIECE),
        term_ids(stems[pairs] * _SPACE + stems[pairs + 1], PAIR),
    ]
    return np.concatenate(terms), np.concatenate([np.arange(len(word)), has_piece // 3, pairs])


def count_terms(tokens: Tokens) -> Rows:
    """Documents by terms. A word counts for more in the title and early in the text."""
    terms, at = find_terms(tokens)
    lead = (tokens.field == TEXT) * (_LEAD_BONUS * 30 // (tokens.position + 30))
    weights = _FIELD_WEIGHTS[tokens.field] + lead
    stop = tokens.lexicon.shape[tokens.word] & STOP > 0
    weights[stop] = weights[stop] * _STOP_WEIGHT
    packed = (tokens.document << 39 | weights)[at] | terms << 8
    packed.sort()
    starts = run_starts(packed >> 8).nonzero()[0]
    counts = np.add.reduceat(packed & 0xFF, starts) / 8
    pairs = packed[starts] >> 8
    return Rows.of(pairs >> 31, pairs & 0x7FFFFFFF, counts, tokens.documents)


class Frequencies(Struct):
    """In how many documents each term is, untagged ones included. Rare terms may share a count."""

    documents: int
    table: np.ndarray

    @classmethod
    def of(cls, parts: list[Rows]) -> "Frequencies":
        entries = sum(len(part.columns) for part in parts)
        table = np.zeros(1 << min((2 * entries + 50_000).bit_length(), 24), np.int32)
        for part in parts:
            np.add.at(table, (part.columns >> 2) & (len(table) - 1), np.int32(1))
        return cls(sum(map(len, parts)), table.clip(max=0xFFFF).astype(np.uint16))

    def count(self, terms: np.ndarray) -> np.ndarray:
        return self.table.take((terms >> 2) & (len(self.table) - 1)).astype(np.float32)

    def idf(self, counts: np.ndarray) -> np.ndarray:
        return np.log((self.documents + 3) / (np.minimum(counts, self.documents) + 1))

    def weigh(self, counts: Rows) -> Rows:
        """Vectors of length 1, with only the terms that can link two documents."""
        found = self.count(counts.columns)
        values = (
            np.log1p(counts.values) * self.idf(found) ** 0.75 * _KIND_WEIGHTS[counts.columns & 3]
        )
        useful = (found >= 2) & (found <= _COMMONEST * self.documents + 30)
        kept = useful.nonzero()[0]
        owners = counts.owners()[kept]
        if len(kept) > _MOST_TERMS:
            best = np.sort(best_per_row(owners, values[kept], _MOST_TERMS)[0])
            kept, owners = kept[best], owners[best]
        lengths = np.sqrt(np.bincount(owners, values[kept] ** 2))
        return Rows.of(owners, counts.columns[kept], values[kept] / lengths[owners], len(counts))
