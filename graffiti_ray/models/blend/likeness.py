"""How much of a tag's name a text has, in any order and in part: words, and pieces of words."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, group
from graffiti_ray.models.blend.vectors import PAIR, Frequencies, count_terms
from graffiti_ray.text.language import Language
from graffiti_ray.text.tokenizer import document_words
from graffiti_ray.text.tokens import number_words

_TAGS_PER_TERM = 40


class Likeness(Struct):
    terms: np.ndarray
    shares: Rows  # terms by tags: the term's share of the name's stems, or of its pieces
    sizes: np.ndarray  # (tags, 2): the logarithms of a name's words and letters

    @classmethod
    def of(cls, tags: list[str], language: Language, frequencies: Frequencies) -> "Likeness":
        texts, _ = number_words([document_words("", tag, None) for tag in tags], language)
        tokens = texts.tokens()
        counts = count_terms(tokens)
        kept = counts.columns & 3 < PAIR
        owners, terms = counts.owners()[kept], counts.columns[kept]
        weights = frequencies.idf(frequencies.count(terms) + frequencies.documents / 500)
        kinds = owners * 2 + (terms & 1)
        weights = weights / np.bincount(kinds, weights)[kinds]
        terms, rows = group(terms)
        order = rows.argsort(kind="stable")
        shares = Rows.of(rows[order], owners[order], weights[order], len(terms))
        letters = tokens.lexicon.length[tokens.word]
        sizes = [np.bincount(tokens.document, size, len(tags)) for size in (None, letters)]
        return cls(terms, shares.pruned(_TAGS_PER_TERM), np.log1p(np.column_stack(sizes)))

    def matches(self, counts: Rows) -> tuple[np.ndarray, ...]:
        """Each match's document, tag, kind (stem or piece), share and prominence in the text."""
        found, rows = find(self.terms, counts.columns)
        places, lengths = self.shares.entries(rows)
        tf = counts.values[found]
        return (
            counts.owners()[found].repeat(lengths),
            self.shares.columns[places],
            (counts.columns[found] & 1).repeat(lengths),
            self.shares.values[places],
            (tf / (tf + 4)).repeat(lengths),
        )
