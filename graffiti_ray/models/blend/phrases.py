"""Words and phrases of the text that might become new tags."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import (
    best_per_row,
    group,
    offsets_of,
    pair,
    pick,
    run_starts,
    scramble,
    unpair,
)
from graffiti_ray.models.blend.events import AFTER, BEFORE, INSIDE
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.queries import Features, QueryBatch
from graffiti_ray.models.blend.vectors import STEM, Frequencies, term_ids
from graffiti_ray.models.names import VERBATIM
from graffiti_ray.text.lexicon import CAPITAL, IDEOGRAPH, INNER_CAPITAL, LINKED, NUMBER, STOP, WORD
from graffiti_ray.text.spans import ALL_STEMMED
from graffiti_ray.text.tokens import URL

NEW_SLOTS = 12
_FIELD_WEIGHTS = np.array([1.5, 3.0, 1.0])
_SIZE_WEIGHTS = np.array([1.0, 0.75, 0.3])
_ROLES = np.array([INSIDE, INSIDE, BEFORE, AFTER])[:, None, None]


class Phrases(Struct):
    """Every occurrence of the chosen phrases."""

    slot: np.ndarray  # among the document's new candidates
    start: np.ndarray
    size: np.ndarray
    spans: np.ndarray  # (documents, slots, 2): the tokens that spell it best; empty if none
    guesses: np.ndarray  # (documents, slots), falling


def find_phrases(queries: QueryBatch, frequencies: Frequencies) -> Phrases:
    tokens, spans, mentions = queries.batch.tokens, queries.batch.spans, queries.mentions
    lexicon, follows = tokens.lexicon, tokens.follows
    shape = lexicon.shape[tokens.word]
    capital = shape & (CAPITAL | INNER_CAPITAL) > 0
    # Stop lists hold names too, which show by their capitals.
    letters = lexicon.length[tokens.word]
    name = ((shape & INNER_CAPITAL > 0) | capital & follows & (letters > 5)) & (letters > 1)
    content = ((shape & STOP == 0) | name) & (lexicon.kind[tokens.word] == WORD)
    usable = spans.whole[:3] & content & (shape & NUMBER == 0)
    usable[0] &= (letters > 1) | capital
    usable[1, :-1] &= content[1:]
    usable[2, :-2] &= content[2:]
    # A known tag's name is not new, though with a version stuck on it may be.
    versioned = spans.versioned[mentions.start + mentions.size - 1]
    known = (mentions.size <= 3) & (~versioned | (mentions.closeness == VERBATIM))
    usable[mentions.size[known] - 1, mentions.start[known]] = False
    start, more = usable.T.nonzero()
    last = start + more

    # A first guess, for each occurrence: rare words, in prominent places, and not part of a name.
    idf = frequencies.idf(frequencies.count(term_ids(lexicon.stem, STEM)) + 1)
    worth = idf[tokens.word] * (1 + 0.5 * capital)
    bound = np.zeros(len(shape) + 1, bool)  # to the word before, by a link or by capitals
    bound[1:-1] = follows[1:] & ((shape[1:] & LINKED > 0) | capital[1:] & capital[:-1])
    weights = (worth[start] + worth[last]) * _FIELD_WEIGHTS[tokens.field[start]]
    weights *= _SIZE_WEIGHTS[more] * (1 + 0.7 * ((more > 0) & bound[last] & bound[start + 1]))
    weights *= (1 - 0.3 * bound[start]) * (1 - 0.3 * bound[last + 1])
    weights *= 1 + 10 / (tokens.position[start] + 10)
    weights *= 1 - 0.3 * (shape[start] & IDEOGRAPH > 0)
    hashes = scramble(spans.keys[ALL_STEMMED, more, start], 32)
    keys, phrase = group(pair(tokens.document[start], hashes))
    documents, sums = unpair(keys)[0], np.bincount(phrase, weights)
    ideographs = shape & IDEOGRAPH > 0
    if ideographs.any():
        sums[_pieces_of_names(phrase, start, last, ideographs)] = 0
    best, ranks = best_per_row(documents, sums, NEW_SLOTS)
    best, ranks = best[sums[best] > 0], ranks[sums[best] > 0]
    guesses = np.zeros((tokens.documents, NEW_SLOTS), np.float32)
    guesses[documents[best], ranks] = sums[best]
    slots = np.full(len(keys), -1)
    slots[best] = ranks
    kept = (slots[phrase] >= 0).nonzero()[0]
    slot, start, size = slots[phrase[kept]], start[kept], more[kept] + 1

    # The first occurrence spells it, but not one in the URL, which has lost its capitals.
    order = (phrase[kept] * 2 + (tokens.field[start] == URL)).argsort(kind="stable")
    first = order[run_starts(phrase[kept][order])]
    spelled = np.zeros((tokens.documents, NEW_SLOTS, 2), np.int64)
    spelled[tokens.document[start[first]], slot[first]] = np.array([start, start + size]).T[first]
    return Phrases(slot, start, size, spelled, guesses)


def _pieces_of_names(
    phrase: np.ndarray, start: np.ndarray, last: np.ndarray, ideographs: np.ndarray
) -> np.ndarray:
    """The phrases that are repeated, and always with the same ideographs before or after them.

    Where no spaces show a name's ends, that is a name which the tokenizer has cut.
    """
    more, counts = last - start, np.bincount(phrase)[phrase]
    by_place = np.zeros((len(_SIZE_WEIGHTS) + 1, len(ideographs) + 1), np.int64)
    by_place[more, start] = counts * (ideographs[start] & ideographs[last])
    longer = np.maximum(by_place[more + 1, start], by_place[more + 1, start - 1])
    inside = (longer == counts) & (counts > 1)
    return (np.bincount(phrase, inside) == np.bincount(phrase)).nonzero()[0]


def phrase_features(
    queries: QueryBatch, phrases: Phrases, history: History, frequencies: Frequencies
) -> Features:
    """How common a phrase is, and how its words did in earlier tags."""
    tokens, keys = queries.batch.tokens, queries.batch.spans.keys[ALL_STEMMED]
    start, stop = phrases.spans.transpose(2, 0, 1)
    # Its first and last word, those before and after it, and the whole phrase.
    whole = (stop - start - 1) * len(tokens.word) + start
    terms = term_ids(pick(keys.ravel(), np.array([start, stop - 1, start - 1, stop, whole])), STEM)
    logged = np.concatenate([terms, terms[:4] | _ROLES])
    counts = history.words.count(logged, queries.cutoffs[:, None])
    if queries.own.max() >= 0:
        counts -= history.words.has(logged, queries.own[:, None])
    rates = np.sqrt(counts[5:] / (counts[:4] + 3))
    rates[2:] *= np.concatenate([tokens.follows, [False]])[phrases.spans.transpose(2, 0, 1)]
    earlier = counts[[0, 1, 4]]
    # Only common words are told apart here, since this count knows the examples' future.
    share = frequencies.count(terms[:2]) / (frequencies.documents + 100)
    letters = offsets_of(tokens.lexicon.length[tokens.word])
    return {
        "examples with its first word, last word and all": np.log1p(earlier),
        "none such": earlier == 0,
        "how often those words lay in, in, before and after a hit": rates,
        "how common its first and last word are": np.log(np.maximum(share, 0.03) / 0.03),
        "words": np.log1p(stop - start),
        "letters": np.log1p(letters[stop] - letters[start]),
        "rank": np.log1p(np.arange(NEW_SLOTS))[None],
        "first guess": np.log1p(phrases.guesses),
        "first guess beside the best": phrases.guesses / (phrases.guesses[:, :1] + 1),
    }
