"""Where and how the text writes each candidate, known or new."""

import numpy as np

from graffiti_ray.arrays import find, longest_cover, pair, run_starts
from graffiti_ray.models.blend.candidates import KNOWN_SLOTS
from graffiti_ray.models.blend.phrases import NEW_SLOTS, Phrases
from graffiti_ray.models.blend.queries import Features, QueryBatch
from graffiti_ray.models.names import ALIAS, VERBATIM
from graffiti_ray.text.lexicon import CAPITAL
from graffiti_ray.text.tokens import TEXT, TITLE, URL

SLOTS = KNOWN_SLOTS + NEW_SLOTS


def _occurrences(queries: QueryBatch, tags: np.ndarray, phrases: Phrases) -> tuple[np.ndarray, ...]:
    """Each one's slot in the batch, start, size and closeness, by slot and start."""
    tokens, mentions = queries.batch.tokens, queries.mentions
    rows, slots = (tags >= 0).nonzero()
    pairs = pair(rows, tags[rows, slots])
    order = pairs.argsort()
    named, places = find(pairs[order], pair(tokens.document[mentions.start], mentions.tag))
    slot = np.concatenate([slots[order[places]], KNOWN_SLOTS + phrases.slot])
    start = np.concatenate([mentions.start[named], phrases.start])
    size = np.concatenate([mentions.size[named], phrases.size])
    closeness = np.concatenate([mentions.closeness[named], np.full(len(phrases.size), VERBATIM)])
    slot += tokens.document[start] * SLOTS
    order = pair(slot, start).argsort(kind="stable")
    return slot[order], start[order], size[order], closeness[order]


def occurrence_features(queries: QueryBatch, tags: np.ndarray, phrases: Phrases) -> Features:
    tokens, mentions = queries.batch.tokens, queries.mentions
    slot, start, size, closeness = _occurrences(queries, tags, phrases)
    stop, firsts = start + size, run_starts(slot)
    last = stop - 1
    in_name = longest_cover(mentions.start, mentions.size, len(tokens.word))
    in_name = np.maximum(in_name[start], in_name[last])
    in_phrase = longest_cover(phrases.start, phrases.size, len(tokens.word))
    shape = np.concatenate([tokens.lexicon.shape[tokens.word], np.zeros(1, np.uint8)])
    follows = np.concatenate([tokens.follows, [False]])
    word_before, word_after = follows[start], follows[stop]
    field, position, paragraph = (
        tokens.field[start],
        tokens.position[start].astype(float),
        tokens.paragraph[start],
    )
    linked, titled, written = field == URL, field == TITLE, field == TEXT
    verbatim = closeness == VERBATIM
    around = [shape[start], shape[last], shape[start - 1] * word_before, shape[stop] * word_after]
    shapes = np.array(around) * ~linked

    counted = {  # each is the logarithm of a sum over the occurrences
        "in the URL": linked,
        "in the title": titled,
        "in the text": written,
        "paragraphs": written & (firsts | run_starts(paragraph)),
        "opens the title": titled & (position == 0),
        "stands alone in the title": titled & ~(word_before | word_after),
        "verbatim in the title": titled & verbatim,
        "in the first paragraph": written & (paragraph == 1),
        "capital within a sentence": written & word_before & (shapes[0] & CAPITAL > 0),
        "among the first words": 5 / (position + 5) * written,
        "early in the text": 50 / (position + 50) * written,
        "early in the title": 3 / (position + 3) * titled,
    }
    averaged = {  # each is a share of the occurrences
        "verbatim": verbatim,
        "by an alias": closeness == ALIAS,
        "several words": size > 1,
        "after a word": word_before,
        "before a word": word_after,
        "in a longer tag's name": in_name > size,
        "in a tag's name": in_name > 0,
        "in a longer phrase": np.maximum(in_phrase[start], in_phrase[last]) > size,
    }
    values = np.array([*counted.values(), *averaged.values()], np.float32)
    values = np.concatenate([values, np.unpackbits(shapes, axis=0)])
    table = np.zeros((len(values), tokens.documents, SLOTS), np.float32)
    counts, shares = slice(len(counted)), slice(len(counted), len(counted) + len(averaged))
    if len(slot):
        firsts = firsts.nonzero()[0]
        sums = np.add.reduceat(values, firsts, axis=1)
        in_url, in_words = sums[0], sums[1] + sums[2]
        sums[shares] /= in_url + in_words
        sums[shares.stop :] /= np.maximum(in_words, 1)
        sums[counts] = np.log1p(sums[counts])
        table.reshape(len(table), -1)[:, slot[firsts]] = sums
    in_url, in_title, in_text = table[0], table[1], table[2]
    return {
        "counts": table[counts],
        "shares": table[shares],
        "shape bits of the first, last, previous and next word": table[shares.stop :],
        "occurs": in_url + in_title + in_text > 0,
        "in the text, beside the commonest": in_text / (in_text.max(axis=1, keepdims=True) + 0.5),
        "in both title and text": in_title * in_text,
    }
