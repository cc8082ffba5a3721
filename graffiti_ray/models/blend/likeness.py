"""How much of a tag's name a text has, in any order and in part: words, and pieces of words."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, group, merge_keyed
from graffiti_ray.models.blend.vectors import PAIR, PIECE, Frequencies, count_terms, kind_of
from graffiti_ray.models.names import name_keys
from graffiti_ray.text.language import Language
from graffiti_ray.text.tokens import read_documents

_TAGS_PER_TERM = 40


class Likeness(Struct):
    terms: np.ndarray
    shares: Rows  # terms by tags: the term's share of the name's stems, or of its pieces
    sizes: np.ndarray  # (tags, 2): the logarithms of a name's words and letters
    keys: np.ndarray  # of each whole name

    @classmethod
    def of(cls, tags: list[str], language: Language, frequencies: Frequencies) -> Likeness:
        texts, _ = read_documents([("", tag, None) for tag in tags], language)
        tokens = texts.tokens()
        counts = count_terms(tokens)
        kept = kind_of(counts.columns) < PAIR
        owners, terms = counts.owners()[kept], counts.columns[kept]
        weights = frequencies.idf(frequencies.count(terms) + frequencies.documents / 500)
        kinds = owners * 2 + (kind_of(terms) == PIECE)
        weights = weights / np.bincount(kinds, weights)[kinds]
        terms, rows = group(terms)
        order = rows.argsort(kind="stable")
        shares = Rows.of(rows[order], owners[order], weights[order], len(terms))
        letters = tokens.lexicon.length[tokens.word]
        sizes = [np.bincount(tokens.document, size, len(tags)) for size in (None, letters)]
        logarithms = np.log1p(np.column_stack(sizes)).astype(np.float32)
        return cls(terms, shares.pruned(_TAGS_PER_TERM), logarithms, name_keys(tags))

    def extended(self, more: Likeness) -> Likeness:
        """With further tags, which are numbered after these."""
        shares = Rows(more.shares.offsets, more.shares.columns + len(self.keys), more.shares.values)
        return Likeness(
            *merge_keyed(self.terms, self.shares, more.terms, shares),
            np.concatenate([self.sizes, more.sizes]),
            np.concatenate([self.keys, more.keys]),
        )

    def matches(self, counts: Rows) -> tuple[np.ndarray, ...]:
        """Each match's document, tag, kind (stem or piece), share and prominence in the text."""
        found, rows = find(self.terms, counts.columns)
        places, lengths = self.shares.entries(rows)
        tf = counts.values[found]
        return (
            counts.owners()[found].repeat(lengths),
            self.shares.columns[places],
            kind_of(counts.columns[found]).repeat(lengths),
            self.shares.values[places],
            (tf / (tf + 4)).repeat(lengths),
        )
