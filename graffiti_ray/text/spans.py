"""Runs of up to four words, with keys under which their spellings meet."""

import numpy as np
from msgspec import Struct

from graffiti_ray.text.tokens import Tokens

LONGEST_SPAN = 4
EXACT, LAST_STEMMED, ALL_STEMMED = range(3)  # LAST_STEMMED also drops the last word's version


class Spans(Struct):
    """Every token starts one span of each size; those that cross a break are not `whole`.

    The keys hash the words glued together, so "machine learning" meets "MachineLearning".
    """

    keys: np.ndarray  # (kinds of key, sizes, tokens)
    whole: np.ndarray  # (sizes, tokens)
    versioned: np.ndarray  # (tokens,)


def find_spans(tokens: Tokens) -> Spans:
    lexicon, word = tokens.lexicon, tokens.word
    exact, stem = lexicon.exact[word], lexicon.stem[word]
    exact_shift, stem_shift = lexicon.exact_shift[word], lexicon.stem_shift[word]
    keys = np.zeros((3, LONGEST_SPAN, len(word)), np.uint64)
    whole = np.zeros((LONGEST_SPAN, len(word)), bool)
    keys[EXACT, 0], keys[LAST_STEMMED, 0], keys[ALL_STEMMED, 0] = exact, lexicon.base[word], stem
    whole[0] = True
    firsts = np.array([exact, exact, stem])
    shifts = np.array([exact_shift[:-1], exact_shift[:-1], stem_shift[:-1]])
    for size in range(1, LONGEST_SPAN):
        longer = keys[:, size]
        np.multiply(keys[:, size - 1, 1:], shifts, out=longer[:, :-1])
        longer += firsts
        whole[size, :-1] = whole[size - 1, 1:] & tokens.follows[1:]
    return Spans(keys, whole, lexicon.versioned[word])
