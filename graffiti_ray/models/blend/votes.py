"""The cheap scorers that propose known tags. Most let past examples lend their tags."""

from typing import NamedTuple

import numpy as np

from graffiti_ray.arrays import best_per_row, group, pair, slices_of, spread, unpair
from graffiti_ray.models.blend.events import (
    HIT,
    MENTION,
    OPENING_WORDS,
    USE,
    EventLog,
    tag_key,
    title_openings,
)
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.queries import Neighbours, QueryBatch
from graffiti_ray.models.blend.vectors import SITE, is_whole, kind_of

KEY_WORDS, SITES, SEEDS, GIVEN = 10, 2, 4, 3  # the most cues of each kind
WORD_VOTERS = 24  # the latest examples heard for a word or a mentioned tag
_GIVEN_VOTERS = 100
_PROMINENCE = np.array([1.0, 4.0, 1.0])  # of a mention in the URL, the title and the text
_MENTION_AND_HIT = np.array([[MENTION], [HIT]])

# Votes are added up in columns. Each scorer has some, and each column has a weight in the first
# guess that chooses the candidates.
_FIRST_GUESS: dict[str, list[float]] = {
    "neighbours": [2, 1, 1, 0],  # by similarity, by its fourth power, lately, by its square
    "named": [1],
    "popular": [0.03],
    "likeness": [0.03, 0.05, 0.15, 0.25],  # stems and pieces; both again, by their prominence
    "key words": [0.2] * KEY_WORDS,
    "sites": [0.3] * SITES,
    "title openings": [0.1] * OPENING_WORDS,
    "co-occurrence": [0.5] * SEEDS,
    "given": [0.5] * GIVEN,
    "is given": [1],  # given tags are candidates, since the others are judged beside them
}
FIRST_GUESS = np.concatenate(list(_FIRST_GUESS.values()))
COLUMNS = slices_of(_FIRST_GUESS)
_NEIGHBOUR_COLUMNS = np.arange(len(FIRST_GUESS))[None, COLUMNS["neighbours"]]


class Votes(NamedTuple):
    documents: np.ndarray
    tags: np.ndarray
    columns: np.ndarray
    weights: np.ndarray


class _Cues(NamedTuple):
    """Things in the documents that past examples had too."""

    documents: np.ndarray
    keys: np.ndarray  # in an event log
    columns: np.ndarray
    weights: np.ndarray


def _column(scorer: str, offsets: np.ndarray) -> np.ndarray:
    return COLUMNS[scorer].start + offsets


def collect_votes(
    queries: QueryBatch, neighbours: Neighbours, history: History, likeness: Likeness
) -> Votes:
    named = _named(queries, history)
    parts = [
        named,
        _popular(len(queries.batch), history),
        *_likeness(queries, likeness),
        _neighbours(queries, neighbours, history),
        _lend(queries, history, history.words, _word_cues(queries), WORD_VOTERS),
        _co_occurring(queries, history, named, "co-occurrence", SEEDS, WORD_VOTERS),
        *_given(queries, history),
    ]
    return Votes(*map(np.concatenate, zip(*parts, strict=True)))


def _named(queries: QueryBatch, history: History) -> Votes:
    """The mentioned tags, by how often a mention of each was a hit."""
    mentions, tokens = queries.mentions, queries.batch.tokens
    real = mentions.tag < len(history.first_use)
    start = mentions.start[real]
    pairs, places = group(pair(tokens.document[start], mentions.tag[real]))
    documents, tags = unpair(pairs)
    prominence = np.bincount(places, _PROMINENCE[tokens.field[start]])
    keys = tag_key(tags, _MENTION_AND_HIT)
    counts = history.tags.count(keys, queries.cutoffs[documents])
    if queries.any_own:
        counts -= history.tags.has(keys, queries.own[documents])
    seen, hits = counts.astype(float)
    weights = (hits + 0.5) / (seen + 2) * prominence / (prominence + 1.5)
    return Votes(documents, tags, np.full(len(tags), COLUMNS["named"].start), weights)


def _popular(count: int, history: History) -> Votes:
    documents, places = np.divmod(np.arange(count * len(history.popular)), len(history.popular))
    columns = np.full(len(places), COLUMNS["popular"].start)
    return Votes(documents, history.popular[places], columns, np.ones(len(places)))


def _likeness(queries: QueryBatch, likeness: Likeness) -> list[Votes]:
    documents, tags, kinds, shares, prominence = likeness.matches(queries.counts)
    columns = _column("likeness", kinds)
    return [
        Votes(documents, tags, columns, shares),
        Votes(documents, tags, columns + 2, shares * prominence),
    ]


def _neighbours(queries: QueryBatch, neighbours: Neighbours, history: History) -> Votes:
    similarities, cutoffs = neighbours.similarities, queries.cutoffs[:, None]
    ages = np.maximum(cutoffs - neighbours.examples, 0) / (cutoffs + 10)
    lately, squares = similarities * np.exp(-8 * history.dated * ages), similarities * similarities
    weights = np.array([similarities, squares * squares, lately, squares])
    shares = weights[:3]
    shares /= shares.sum(axis=2, keepdims=True) + 1e-9
    near = similarities.ravel().nonzero()[0]
    places, lengths = history.labels.entries(neighbours.examples.ravel()[near])
    near, kinds = near.repeat(lengths), len(weights)
    return Votes(
        (near // similarities.shape[1]).repeat(kinds),
        history.labels.columns[places].repeat(kinds),
        _NEIGHBOUR_COLUMNS.repeat(len(near), axis=0).ravel(),
        weights.reshape(kinds, -1).T[near].ravel(),
    )


def _word_cues(queries: QueryBatch) -> _Cues:
    """Each document's strongest stems, its sites and the opening of its title."""
    vectors = queries.vectors
    whole = is_whole(vectors.columns).nonzero()[0]
    owners, terms = vectors.owners()[whole], vectors.columns[whole]
    is_site = kind_of(terms) == SITE
    best, ranks = best_per_row(owners * 2 + is_site, vectors.values[whole], KEY_WORDS)
    columns = np.where(is_site[best], COLUMNS["sites"].start, COLUMNS["key words"].start) + ranks
    titled, further, openings = title_openings(queries.batch)
    return _Cues(
        np.concatenate([owners[best], titled]),
        np.concatenate([terms[best], openings]),
        np.concatenate([columns, _column("title openings", further)]),
        np.ones(len(best) + len(titled)),
    )


def _given(queries: QueryBatch, history: History) -> list[Votes]:
    if (given := queries.batch.given) is None:
        return []
    documents, tags = given.owners(), given.columns
    columns = np.full(len(tags), COLUMNS["is given"].start)
    uses = history.tags.count(tag_key(tags, USE), queries.cutoffs[documents])
    rarest, _ = best_per_row(documents, 1 / (1 + uses), GIVEN)
    votes = Votes(documents, tags, columns, np.ones(len(tags)))
    seeds = Votes(*(column[rarest] for column in votes))
    return [votes, _co_occurring(queries, history, seeds, "given", GIVEN, _GIVEN_VOTERS)]


def _co_occurring(
    queries: QueryBatch, history: History, seeds: Votes, scorer: str, limit: int, voters: int
) -> Votes:
    """The other tags of the examples that have each document's strongest seed tags."""
    best, ranks = best_per_row(seeds.documents, seeds.weights, limit)
    tags = seeds.tags[best]
    columns = _column(scorer, ranks)
    cues = _Cues(seeds.documents[best], tag_key(tags, USE), columns, seeds.weights[best])
    return _lend(queries, history, history.tags, cues, voters, but=tags)


def _lend(
    queries: QueryBatch,
    history: History,
    log: EventLog,
    cues: _Cues,
    voters: int,
    but: np.ndarray | None = None,
) -> Votes:
    """For each cue, the share of its latest examples that have each tag, `but` the cue's own."""
    starts, stops = log.places(cues.keys, queries.cutoffs[cues.documents])
    counts = np.minimum(stops - starts, voters)
    examples = log.examples(spread(stops - counts, counts))
    places, lengths = history.labels.entries(examples)
    cue, tags = (
        np.arange(len(counts)).repeat(counts).repeat(lengths),
        history.labels.columns[places],
    )
    documents, shares = cues.documents[cue], (cues.weights / (counts + 1.5))[cue]
    if queries.any_own:
        shares *= examples.repeat(lengths) != queries.own[documents]
    if but is not None:
        shares *= tags != but[cue]
    return Votes(documents, tags, cues.columns[cue], shares)
