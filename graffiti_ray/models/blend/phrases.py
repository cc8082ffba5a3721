"""Words and phrases of the text that might become new tags."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import best_per_row, group, run_starts, scramble
from graffiti_ray.models.blend.candidates import Question
from graffiti_ray.models.blend.history import AFTER, BEFORE, INSIDE, History
from graffiti_ray.models.blend.vectors import STEM, Frequencies, term_ids
from graffiti_ray.text.lexicon import CAPITAL, IDEOGRAPH, INNER_CAPITAL, LINKED, NUMBER, STOP, WORD
from graffiti_ray.text.spans import ALL_STEMMED
from graffiti_ray.text.tokens import URL

NEW_SLOTS = 12
_FIELD_WEIGHTS = np.array([1.5, 3.0, 1.0])
_SIZE_WEIGHTS = np.array([1.0, 0.75, 0.3])


class Phrases(Struct):
    """Every occurrence of the chosen phrases."""

    slot: np.ndarray  # among the document's new candidates
    start: np.ndarray
    size: np.ndarray
    spans: np.ndarray  # (documents, slots, 2): the tokens that spell it best; empty if none


def find_phrases(question: Question, frequencies: Frequencies) -> Phrases:
    tokens, spans, mentions = question.batch.tokens, question.batch.spans, question.mentions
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
    short = mentions.size <= 3
    usable[mentions.size[short] - 1, mentions.start[short]] = False
    start, more = usable.T.nonzero()
    last = start + more

    idf = frequencies.idf(frequencies.count(term_ids(spans.keys[ALL_STEMMED, 0], STEM)) + 1)
    worth = idf * (1 + 0.5 * capital)
    bound = np.zeros(len(shape) + 1, bool)
    bound[1:-1] = follows[1:] & ((shape[1:] & LINKED > 0) | capital[1:] & capital[:-1])
    weights = (worth[start] + worth[last]) * _FIELD_WEIGHTS[tokens.field[start]]
    weights *= _SIZE_WEIGHTS[more] * (1 + 0.7 * ((more > 0) & bound[last] & bound[start + 1]))
    weights *= (1 - 0.3 * bound[start]) * (1 - 0.3 * bound[last + 1])
    weights *= 1 + 10 / (tokens.position[start] + 10)
    weights *= 1 - 0.3 * (shape[start] & IDEOGRAPH > 0)
    keys = tokens.document[start] << 48 | scramble(spans.keys[ALL_STEMMED, more, start], 48)
    keys, phrase = group(keys)
    best, ranks = best_per_row(keys >> 48, np.bincount(phrase, weights), NEW_SLOTS)
    slots = np.full(len(keys), -1)
    slots[best] = ranks
    kept = (slots[phrase] >= 0).nonzero()[0]
    slot, start, size = slots[phrase[kept]], start[kept], more[kept] + 1

    # The first occurrence spells it, but not one in the URL, which has lost its capitals.
    order = (phrase[kept] * 2 + (tokens.field[start] == URL)).argsort(kind="stable")
    first = order[run_starts(phrase[kept][order])]
    spelled = np.zeros((tokens.documents, NEW_SLOTS, 2), np.int64)
    spelled[tokens.document[start[first]], slot[first]] = np.array([start, start + size]).T[first]
    return Phrases(slot, start, size, spelled)


def phrase_features(
    question: Question, phrases: Phrases, history: History, frequencies: Frequencies
) -> np.ndarray:
    """(features, documents, slots): how common a phrase is, and how its words did in tags."""
    tokens, keys = question.batch.tokens, question.batch.spans.keys[ALL_STEMMED]
    rows, slots = phrases.spans[:, :, 1].nonzero()
    start, stop = phrases.spans[rows, slots].T
    after = np.minimum(stop, len(tokens.word) - 1)
    words = term_ids(keys[0, np.array([start, stop - 1, start - 1, after])], STEM)
    phrase = term_ids(keys[stop - start - 1, start], STEM)
    roles = words | np.array([[INSIDE], [INSIDE], [BEFORE], [AFTER]])
    counts = history.words.count(np.vstack([words, roles, phrase]), question.horizons[rows])
    rates = np.sqrt(counts[4:8] / (counts[:4] + 3))
    rates[2:] *= np.array([tokens.follows[start], tokens.follows[after] & (after == stop)])
    # Only common words are told apart here, since this count knows the examples' future.
    share = frequencies.count(words[:2]) / (frequencies.documents + 100)
    letters = tokens.lexicon.length[tokens.word].cumsum()
    length = letters[stop - 1] - letters[start] + tokens.lexicon.length[tokens.word[start]]
    values = np.vstack(
        [
            np.log1p(counts[[0, 1, 8]]),
            counts[[0, 1, 8]] == 0,
            rates,
            np.log(np.maximum(share, 0.03) / 0.03),
            np.log1p([stop - start, length]),
            np.log1p(slots),
        ]
    )
    features = np.zeros((len(values), tokens.documents, NEW_SLOTS), np.float32)
    features[:, rows, slots] = values
    return features
