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
# Each is a weight for when something is not so, and one for when it is.
_CAPITAL_WEIGHTS, _BOUND_WEIGHTS, _EDGE_WEIGHTS = np.array([[1, 1.5], [1, 1.7], [1, 0.7]])
# For each of these bits, whether each of the 256 shapes has it.
_SHAPES = np.c_[[STOP, LINKED, CAPITAL, INNER_CAPITAL, NUMBER, IDEOGRAPH]] & np.arange(256) > 0
_LOG_RANKS = np.log1p(np.arange(NEW_SLOTS))[None]
_ROLES = np.array([INSIDE, INSIDE, BEFORE, AFTER])[:, None, None]


class Phrases(Struct):
    """Every occurrence of the chosen phrases."""

    slot: np.ndarray  # among the document's new candidates
    start: np.ndarray
    size: np.ndarray
    spans: np.ndarray  # (documents, slots, 2): the tokens that spell it best; empty if none
    guesses: np.ndarray  # (documents, slots), falling
    in_documents: np.ndarray  # for each token, how many documents have its stem


def find_phrases(queries: QueryBatch, frequencies: Frequencies) -> Phrases:
    tokens, spans, mentions = queries.batch.tokens, queries.batch.spans, queries.mentions
    lexicon, follows = tokens.lexicon, tokens.follows
    stop, linked, initial, inner, number, ideographs = _SHAPES.take(lexicon.shape[tokens.word], 1)
    capital = initial | inner
    # Stop lists hold names too, which show by their capitals.
    letters = lexicon.length[tokens.word]
    several = letters > 1
    name = (inner | capital & follows & (letters > 5)) & several
    content = (~stop | name) & (lexicon.kind[tokens.word] == WORD)
    usable = spans.whole[:3] & (content & ~number)
    usable[0] &= several | capital
    usable[1, :-1] &= content[1:]
    usable[2, :-2] &= content[2:]
    # A known tag's name is not new, though with a version stuck on it may be.
    further = mentions.size - 1
    versioned = spans.versioned[mentions.start + further]
    known = (further < 3) & (~versioned | (mentions.closeness == VERBATIM))
    usable[further[known], mentions.start[known]] = False
    start, more = usable.T.nonzero()
    last = start + more

    # A first guess, for each occurrence: rare words, in prominent places, and not part of a name.
    in_documents = frequencies.count(term_ids(lexicon.stem, STEM))[tokens.word]
    worth = frequencies.idf(in_documents + 1) * _CAPITAL_WEIGHTS.take(capital)
    bound = np.zeros(len(capital) + 1, bool)  # to the word before, by a link or by capitals
    bound[1:-1] = follows[1:] & (linked[1:] | capital[1:] & capital[:-1])
    at_edge, bound_to_next = _EDGE_WEIGHTS.take(bound), bound[1:]
    at_start = _FIELD_WEIGHTS[tokens.field] * (1 + 10 / (tokens.position + 10.0))
    at_start *= at_edge[:-1] * _EDGE_WEIGHTS.take(ideographs)
    weights = (worth[start] + worth[last]) * at_start[start] * at_edge[1:][last]
    weights *= _SIZE_WEIGHTS[more]
    weights *= _BOUND_WEIGHTS.take((last > start) & bound[last] & bound_to_next[start])
    hashes = scramble(spans.keys[ALL_STEMMED][more, start], 32)
    keys, phrase = group(pair(tokens.document[start], hashes))
    documents, sums = unpair(keys)[0], np.bincount(phrase, weights)
    if np.count_nonzero(ideographs):
        sums[_pieces_of_names(phrase, start, last, ideographs)] = 0
    best, ranks = best_per_row(documents, sums, NEW_SLOTS)
    worthy = sums[best].nonzero()
    best, ranks = best[worthy], ranks[worthy]
    guesses = np.zeros((tokens.documents, NEW_SLOTS), np.float32)
    guesses[documents[best], ranks] = sums[best]
    slots = np.full(len(keys), -1)
    slots[best] = ranks
    kept = (slots >= 0)[phrase].nonzero()[0]
    phrase, start, size = phrase[kept], start[kept], more[kept] + 1
    slot = slots[phrase]

    # The first occurrence spells it, but not one in the URL, which has lost its capitals.
    order = np.lexsort((tokens.field[start] == URL, phrase))
    first = order[run_starts(phrase[order])]
    spelled, at = np.zeros((tokens.documents, NEW_SLOTS, 2), np.int64), start[first]
    spelled[tokens.document[at], slot[first]] = np.array([at, at + size[first]]).T
    return Phrases(slot, start, size, spelled, guesses, in_documents)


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
    edges = phrases.spans.transpose(2, 0, 1)
    start, stop = edges[0], edges[1]
    # Its first and last word, those before and after it, and the whole phrase.
    last = stop - 1
    places = np.array([start, last, start - 1, stop, (last - start) * len(tokens.word) + start])
    terms = term_ids(pick(keys.ravel(), places), STEM)
    logged = np.concatenate([terms, terms[:4] | _ROLES])
    counts = history.words.count(logged, queries.cutoffs[:, None])
    if queries.any_own:
        counts -= history.words.has(logged, queries.own[:, None])
    rates = np.sqrt(counts[5:] / (counts[:4] + 3))
    rates[2:] *= np.concatenate([tokens.follows, [False]])[edges]
    earlier = counts.take([0, 1, 4], axis=0)
    # Only common words are told apart here, since this count knows the examples' future.
    share = pick(phrases.in_documents, places[:2]) / (frequencies.documents + 100)
    letters = offsets_of(tokens.lexicon.length[tokens.word])
    return {
        "examples with its first word, last word and all": np.log1p(earlier),
        "none such": earlier == 0,
        "how often those words lay in, in, before and after a hit": rates,
        "how common its first and last word are": np.log(np.maximum(share, 0.03) / 0.03),
        "words": np.log1p(stop - start),
        "letters": np.log1p(letters[stop] - letters[start]),
        "rank": _LOG_RANKS,
        "first guess": np.log1p(phrases.guesses),
        "first guess beside the best": phrases.guesses / (phrases.guesses[:, :1] + 1),
    }
