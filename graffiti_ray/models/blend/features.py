"""What the network is told about each candidate. Each function gives (features, documents, ...)."""

import numpy as np

from graffiti_ray.arrays import find, run_starts, spread
from graffiti_ray.models.blend.candidates import KNOWN_SLOTS, Neighbours, Question
from graffiti_ray.models.blend.history import HIT, MENTION, TAG_EVENTS, USE, History
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.phrases import NEW_SLOTS, Phrases
from graffiti_ray.models.names import ALIAS, VERBATIM
from graffiti_ray.text.lexicon import CAPITAL
from graffiti_ray.text.tokens import TEXT, TITLE, URL

SLOTS = KNOWN_SLOTS + NEW_SLOTS
_RECENT_EVENTS = np.array([USE, USE, USE, MENTION, HIT])[:, None]


def score_features(scores: np.ndarray) -> np.ndarray:
    """A scorer's values on a gentler scale, and as shares of the document's best."""
    positive = np.maximum(scores, 0)
    shares = positive / (positive.max(axis=2, keepdims=True) + np.float32(0.01))
    return np.concatenate([np.sqrt(positive), shares])


def ridge_features(scores: np.ndarray) -> np.ndarray:
    missing = np.isnan(scores)
    scores = np.where(missing, np.float32(0), scores)
    ranks = (-scores).argsort(axis=1, kind="stable").argsort(axis=1)
    plain = np.array([scores, np.arcsinh(50 * scores), missing, np.log1p(ranks)], np.float32)
    return np.concatenate([plain, score_features(scores[None])])


def tag_features(
    tags: np.ndarray, horizons: np.ndarray, history: History, likeness: Likeness
) -> dict[str, np.ndarray]:
    """How each tag has been used: in all, lately, and when it was mentioned."""
    rows, slots = (tags >= 0).nonzero()
    tag, horizon, ledger = tags[rows, slots], horizons[rows], history.tags
    events = tag * TAG_EVENTS + np.arange(TAG_EVENTS)[:, None]
    stops = ledger.place(events, horizon)
    counts = stops - ledger.place(events, 0)
    uses, mentions, hits, title_mentions, title_hits = counts
    quarter = horizon // 4
    windows = np.minimum([20 + horizon // 100, 50 + horizon // 15, *[100 + quarter] * 3], horizon)
    recent = stops[_RECENT_EVENTS[:, 0]]
    recent -= ledger.place(tag * TAG_EVENTS + _RECENT_EVENTS, horizon - windows)
    share, hit_rate = (uses + 0.5) / (horizon + 5), (hits + 0.3) / (mentions + 1.5)
    last_use = np.where(uses > 0, ledger.examples(stops[USE] - 1), 0)
    ages = horizon - np.array([last_use, np.maximum(history.first_use[tag], 0)])
    usage = [
        *np.log1p(counts),
        np.log(share),
        uses == 1,
        hit_rate,
        np.log(hit_rate),
        (title_hits + 1.5 * np.sqrt(hit_rate)) / (title_mentions + 1.5),
        (hits + 0.5) / (uses + 1),
        (title_hits + 0.3) / (uses + 1),
        np.log((uses - hits + 0.3) / (horizon - mentions + 5)),
        *likeness.sizes[tag].T,
    ]
    recency = [
        *np.log((recent[:3] + 1) / (share * windows[:3] + 1)),
        np.log((recent[4] + 1) / (hit_rate * recent[3] + 1)),
        *np.sqrt(ages / (horizon + 10)),
        np.log1p(ages[0] * share),
    ]
    table = np.zeros((len(usage) + len(recency), *tags.shape), np.float32)
    table[:, rows, slots] = usage + recency
    return {"usage": table[: len(usage)], "recency": table[len(usage) :] * history.dated}


def occurrence_features(question: Question, tags: np.ndarray, phrases: Phrases) -> np.ndarray:
    """Where and how the text writes each candidate, known or new."""
    tokens, mentions = question.batch.tokens, question.mentions
    rows, slots = (tags >= 0).nonzero()
    pairs = rows << 32 | tags[rows, slots]
    order = pairs.argsort()
    named, places = find(pairs[order], tokens.document[mentions.start] << 32 | mentions.tag)
    start = np.append(mentions.start[named], phrases.start)
    slot = tokens.document[start] * SLOTS
    slot += np.append(slots[order[places]], KNOWN_SLOTS + phrases.slot)
    order = (slot << 32 | start).argsort(kind="stable")
    slot, start = slot[order], start[order]
    size = np.append(mentions.size[named], phrases.size)[order]
    closeness = np.append(mentions.closeness[named], np.full(len(phrases.size), VERBATIM))[order]
    stop = start + size

    longest = np.zeros(len(tokens.word), np.int64)  # known mention that covers each token
    np.maximum.at(
        longest, spread(mentions.start, mentions.size), mentions.size.repeat(mentions.size)
    )
    shape = np.append(tokens.lexicon.shape[tokens.word], np.uint8(0))
    follows = np.append(tokens.follows, False)
    field, position, firsts = tokens.field[start], tokens.position[start], run_starts(slot)
    titled, written = field == TITLE, field == TEXT
    before, after = shape[start - 1] * follows[start], shape[stop] * follows[stop]
    shapes = np.array([shape[start], shape[stop - 1], before, after]) * (field != URL)
    counted = [
        field == URL,
        titled,
        written,
        written & (firsts | run_starts(tokens.paragraph[start])),
        titled & (position == 0),
        titled & ~follows[start] & ~follows[stop],
        titled & (closeness == VERBATIM),
        written & (tokens.paragraph[start] == 1),
        written & follows[start] & (shapes[0] & CAPITAL > 0),
        written * 5 / (position + 5),
        written * 50 / (position + 50),
        titled * 3 / (position + 3),
    ]
    averaged = [
        closeness == VERBATIM,
        closeness == ALIAS,
        size > 1,
        follows[start],
        follows[stop],
        np.maximum(longest[start], longest[stop - 1]) > size,
        np.maximum(longest[start], longest[stop - 1]) > 0,
    ]
    values = np.vstack([counted, averaged, np.unpackbits(shapes, axis=0)], dtype=np.float32)
    table = np.zeros((len(values) + 1, tokens.documents * SLOTS), np.float32)
    if len(slot):
        firsts = firsts.nonzero()[0]
        sums = np.add.reduceat(values, firsts, axis=1)
        sums[len(counted) : -32] /= sums[:3].sum(axis=0)
        sums[-32:] /= np.maximum(sums[1] + sums[2], 1)
        sums[: len(counted)] = np.log1p(sums[: len(counted)])
        table[:-1, slot[firsts]] = sums
        table[-1, slot[firsts]] = 1
    return table.reshape(len(table), tokens.documents, SLOTS)


def document_features(question: Question, neighbours: Neighbours, history: History) -> np.ndarray:
    """The same for all of a document's candidates: its size, and the user's recent habits."""
    tokens, horizons, given = question.batch.tokens, question.horizons, question.batch.given
    lengths = np.bincount(tokens.document * 3 + tokens.field, minlength=3 * tokens.documents)
    window = np.minimum(horizons, 100 + horizons // 10)
    uses, *kinds = (history.totals[horizons] - history.totals[horizons - window]).T
    similarities = neighbours.similarities
    offsets = history.labels.offsets
    sizes = offsets.take(neighbours.examples + 1, mode="clip") - offsets[neighbours.examples]
    usual = (uses + 3) / (window + 1)
    given_count = np.zeros(len(horizons)) if given is None else given.lengths()
    return np.array(
        [
            *np.log1p(lengths.reshape(-1, 3).T),
            lengths[TEXT::3] == 0,
            np.log1p(np.minimum(horizons, 20_000)),
            np.log(usual),
            *np.sqrt((np.array(kinds) + 0.5) / (uses + 1)),
            np.log(
                ((sizes * similarities).sum(axis=1) / usual + 1) / (similarities.sum(axis=1) + 1)
            ),
            *np.sqrt(similarities[:, [0, 4, -1]].T),
            np.log1p(np.minimum(given_count, 6)),
            np.minimum(given_count / usual, 2),
            np.full(len(horizons), history.dated),
        ],
        np.float32,
    )[:, :, None]
