"""The known tags worth a closer look, and what the votes say about them."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import best_per_row, slices_of
from graffiti_ray.models.blend.features import roots_and_shares
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.queries import Features
from graffiti_ray.models.blend.votes import COLUMNS, FIRST_GUESS, Votes

KNOWN_SLOTS = 44


def _each(scorer: str) -> list[int]:
    return list(range(len(FIRST_GUESS))[COLUMNS[scorer]])


def _best_and_sum(scorer: str) -> list[int]:
    best = len(FIRST_GUESS) + list(COLUMNS).index(scorer)
    return [best, best + len(COLUMNS)]


# What the network is told of each scorer, as rows of: the tally, each one's best, each one's sum.
_SCORES = {
    "neighbours": _each("neighbours"),
    "likeness": _each("likeness"),
    "key words": _best_and_sum("key words"),
    "sites": _best_and_sum("sites"),
    "title openings": _each("title openings"),
    "co-occurrence": _best_and_sum("co-occurrence"),
    "given": _best_and_sum("given") + _each("is given"),
}
_SCORE_ROWS, _SCORERS = np.concatenate(list(_SCORES.values())), slices_of(_SCORES)
_STARTS = np.array([columns.start for columns in COLUMNS.values()])


class Candidates(Struct):
    tags: np.ndarray  # (documents, slots), -1 where empty
    tally: np.ndarray  # (columns of votes, documents, slots)


def choose_candidates(votes: Votes, cutoffs: np.ndarray, history: History) -> Candidates:
    """Each document's best tags by the first guess."""
    count, tag_count = len(cutoffs), len(history.first_use)
    cells = votes.documents * tag_count + votes.tags
    guesses = np.bincount(cells, votes.weights * FIRST_GUESS[votes.columns], count * tag_count)
    voted = (guesses > 0).nonzero()[0]
    documents, tags = np.divmod(voted, tag_count)
    known = (history.first_use[tags] < cutoffs[documents]).nonzero()[0]
    best, slots = best_per_row(documents[known], guesses[voted[known]], KNOWN_SLOTS)
    best = known[best]
    slots = slots + documents[best] * KNOWN_SLOTS
    spare = count * KNOWN_SLOTS  # the place of all votes for tags that were not chosen
    chosen = np.full(spare, -1)
    chosen[slots] = tags[best]

    places = np.full(len(guesses), spare, np.int32)
    places[voted[best]] = slots
    width, shape = len(FIRST_GUESS), (count, KNOWN_SLOTS)
    cells = votes.columns * (spare + 1) + places[cells]
    tally = np.bincount(cells, votes.weights, width * (spare + 1)).reshape(width, spare + 1)
    tally = tally[:, :spare].astype(np.float32)
    return Candidates(chosen.reshape(shape), tally.reshape(width, *shape))


def vote_features(tally: np.ndarray) -> dict[str, Features]:
    """By scorer."""
    bests, sums = np.maximum.reduceat(tally, _STARTS), np.add.reduceat(tally, _STARTS) / 2
    scores = np.concatenate([tally, bests, sums]).take(_SCORE_ROWS, axis=0)
    both = np.array(roots_and_shares(scores)).swapaxes(0, 1).reshape(-1, *scores.shape[1:])
    return {
        scorer: {"root, and share of the best, of each": both[2 * rows.start : 2 * rows.stop]}
        for scorer, rows in _SCORERS.items()
    }
