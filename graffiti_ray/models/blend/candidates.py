"""The known tags worth a closer look. Most evidence is a vote: past examples lend their tags."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, best_per_row, group, spread
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend.history import HIT, MENTION, TAG_EVENTS, USE, History
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.vectors import SITE, STEM
from graffiti_ray.models.names import Mentions
from graffiti_ray.text.tokens import TITLE

KNOWN_SLOTS = 44
_KEY_WORDS, _SITES, _SEEDS, _GIVEN = 10, 2, 4, 3
_VOTERS = 24, 24, 100  # the latest examples heard for a word, a mentioned tag and a given one

# The columns of a tally. Each cue (a key word, a site, a mentioned or given tag) has its own.
_NEAR, _NEAREST, _NEAR_LATELY, _NEAR_SUM, _NAMED, _POPULAR = range(6)
_COVER = 6  # stems, pieces; and then both again, by their prominence
_WORD_CUES = _COVER + 4
_SITE_CUES = _WORD_CUES + _KEY_WORDS
_SEED_CUES = _SITE_CUES + _SITES
_GIVEN_CUES = _SEED_CUES + _SEEDS
_IS_GIVEN = _GIVEN_CUES + _GIVEN
_COLUMNS = _IS_GIVEN + 1
_FIRST_GUESS = np.array(
    [2, 1, 1, 0, 1, 0.03, 0.03, 0.05, 0.15, 0.25]
    + [0.2] * _KEY_WORDS
    + [0.3] * _SITES
    + [0.5] * _SEEDS
    + [0.5] * _GIVEN
    + [0]
)


class Neighbours(Struct):
    """(documents, neighbours), nearest first. Where there are too few, the similarity is 0."""

    examples: np.ndarray
    similarities: np.ndarray


class Question(Struct):
    """A batch, with how far each document may look into the history."""

    batch: Batch
    counts: Rows
    vectors: Rows
    horizons: np.ndarray
    own: np.ndarray
    mentions: Mentions  # of the tags known by then


class Candidates(Struct):
    tags: np.ndarray  # (documents, slots), -1 where empty
    votes: dict[str, np.ndarray]  # by scorer: (features, documents, slots)


Entries = tuple[np.ndarray, np.ndarray, np.ndarray | int, np.ndarray]  # row, tag, column, weight


def find_candidates(
    question: Question, neighbours: Neighbours, history: History, likeness: Likeness
) -> Candidates:
    documents, horizons = len(question.batch), question.horizons
    named = _named(question, history)
    rows, tags, kinds, shares, prominence = likeness.matches(question.counts)
    popular = np.tile(history.popular, documents)
    parts = [
        named,
        (rows, tags, _COVER + kinds, shares),
        (np.arange(documents).repeat(len(history.popular)), popular, _POPULAR, popular >= 0),
        *_neighbour_votes(question, neighbours, history),
        _cue_votes(question, history, named),
    ]
    # Given tags stay among the candidates, since the others are judged beside them.
    if (given := question.batch.given) is not None:
        parts.append((given.owners(), given.columns, _IS_GIVEN, np.ones(len(given.columns))))
    pairs, places = group(np.concatenate([part[0] << 32 | part[1] for part in parts]))
    cells = places * _COLUMNS
    start = 0
    for _, tags, column, _ in parts:
        cells[start : start + len(tags)] += column
        start += len(tags)
    covered = cells[len(named[0]) : len(named[0]) + len(shares)] + 2
    weights = np.concatenate([*(part[3] for part in parts), shares * prominence])
    tally = np.bincount(np.append(cells, covered), weights, len(pairs) * _COLUMNS)
    tally = tally.reshape(len(pairs), _COLUMNS)

    rows, tags = pairs >> 32, pairs & 0xFFFFFFFF
    allowed = (history.first_use[tags] < horizons[rows]).nonzero()[0]
    guesses = np.vecdot(tally, _FIRST_GUESS)[allowed]
    best, slots = best_per_row(rows[allowed], guesses, KNOWN_SLOTS)
    best = allowed[best]
    chosen = np.full((documents, KNOWN_SLOTS), -1)
    chosen[rows[best], slots] = tags[best]
    table = np.zeros((_COLUMNS, documents, KNOWN_SLOTS), np.float32)
    table[:, rows[best], slots] = tally[best].T
    return Candidates(chosen, _summarise(table))


def _summarise(table: np.ndarray) -> dict[str, np.ndarray]:
    def cues(start: int, stop: int) -> np.ndarray:
        return np.array([table[start:stop].max(axis=0), table[start:stop].sum(axis=0) / 2])

    return {
        "neighbours": table[:_NAMED],
        "likeness": table[_COVER:_WORD_CUES],
        "key words": cues(_WORD_CUES, _SITE_CUES),
        "sites": cues(_SITE_CUES, _SEED_CUES),
        "co-occurrence": cues(_SEED_CUES, _GIVEN_CUES),
        "given": np.concatenate([cues(_GIVEN_CUES, _IS_GIVEN), table[_IS_GIVEN:]]),
    }


def _named(question: Question, history: History) -> Entries:
    """The mentioned tags, by how often a mention of each was a hit."""
    mentions, tokens = question.mentions, question.batch.tokens
    real = mentions.tag < len(history.first_use)
    start = mentions.start[real]
    pairs, places = group(tokens.document[start] << 32 | mentions.tag[real])
    rows, tags = pairs >> 32, pairs & 0xFFFFFFFF
    prominence = np.bincount(places, 1 + 3 * (tokens.field[start] == TITLE))
    events = tags * TAG_EVENTS + np.array([[MENTION], [HIT]])
    seen, hits = history.tags.count(events, question.horizons[rows])
    return rows, tags, _NAMED, (hits + 0.5) / (seen + 2) * prominence / (prominence + 1.5)


def _neighbour_votes(question: Question, neighbours: Neighbours, history: History) -> list[Entries]:
    similarities, horizons = neighbours.similarities, question.horizons[:, None]
    ages = (horizons - neighbours.examples) / (horizons + 10)
    lately = similarities * np.exp(-8 * ages.clip(min=0) * history.dated)
    weights = np.array([similarities, similarities**4, lately, similarities**2])
    weights[:_NEAR_SUM] /= weights[:_NEAR_SUM].sum(axis=2, keepdims=True) + 1e-9
    rows, ranks = similarities.nonzero()
    places, lengths = history.labels.entries(neighbours.examples[rows, ranks])
    tags, voters = history.labels.columns[places], rows.repeat(lengths)
    return [
        (voters, tags, column, weight)
        for column, weight in enumerate(weights[:, rows, ranks].repeat(lengths, axis=1))
    ]


def _cue_votes(question: Question, history: History, named: Entries) -> Entries:
    """For each cue, the share of its latest examples that have each tag."""
    vectors, given = question.vectors, question.batch.given
    owners, kinds = vectors.owners(), vectors.columns & 3
    whole = ((kinds == STEM) | (kinds == SITE)).nonzero()[0]
    is_site = kinds[whole] == SITE
    best, ranks = best_per_row(owners[whole] * 2 + is_site, vectors.values[whole], _KEY_WORDS)
    kept = ~is_site[best] | (ranks < _SITES)
    columns = (np.where(is_site[best], _SITE_CUES, _WORD_CUES) + ranks)[kept]
    best = whole[best[kept]]
    by_word = (owners[best], vectors.columns[best], columns, np.ones(len(best)))

    rows, tags, _, weights = named
    best, ranks = best_per_row(rows, weights, _SEEDS)
    by_tag = [(rows[best], tags[best], _SEED_CUES + ranks, weights[best])]
    if given is not None:
        rows, events = given.owners(), given.columns * TAG_EVENTS + USE
        rarity = 1 / (1 + history.tags.count(events, question.horizons[rows]))
        best, ranks = best_per_row(rows, rarity, _GIVEN)
        by_tag.append((rows[best], given.columns[best], _GIVEN_CUES + ranks, np.ones(len(best))))

    parts = []
    for number, (rows, keys, columns, weights) in enumerate([by_word, *by_tag]):
        ledger = history.tags if number else history.words
        events = keys * TAG_EVENTS + USE if number else keys
        stops = ledger.place(events, question.horizons[rows])
        counts = np.minimum(stops - ledger.place(events, 0), _VOTERS[number])
        voters = ledger.examples(spread(stops - counts, counts))
        cue = np.arange(len(rows)).repeat(counts)
        others = voters != question.own[rows][cue]
        places, lengths = history.labels.entries(voters[others])
        cue, tags = cue[others].repeat(lengths), history.labels.columns[places]
        shares = (weights / (counts + 1.5))[cue]
        parts.append((rows[cue], tags, columns[cue], shares * (tags != keys[cue])))
    rows, tags, columns, weights = map(np.concatenate, zip(*parts, strict=True))
    return rows, tags, columns, weights
