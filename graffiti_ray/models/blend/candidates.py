"""The known tags worth a closer look, and what the votes say about them."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import best_per_row, slices_of
from graffiti_ray.models.blend.features import roots_and_shares
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.queries import Features
from graffiti_ray.models.blend.votes import COLUMNS, FIRST_GUESS, Votes

KNOWN_SLOTS = 44


class Candidates(Struct):
    tags: np.ndarray  # (documents, slots), -1 where empty
    tally: np.ndarray  # (columns of votes, documents, slots)


def choose_candidates(votes: Votes, cutoffs: np.ndarray, history: History) -> Candidates:
    """Each document's best tags by the first guess."""
    count, tag_count = len(cutoffs), len(history.first_use)
    cells = votes.documents * tag_count + votes.tags
    guesses = np.bincount(cells, votes.weights * FIRST_GUESS[votes.columns], count * tag_count)
    known = history.first_use < cutoffs[:, None]
    voted = ((guesses > 0) & known.ravel()).nonzero()[0]
    documents, tags = np.divmod(voted, tag_count)
    best, slots = best_per_row(documents, guesses[voted], KNOWN_SLOTS)
    chosen = np.full((count, KNOWN_SLOTS), -1)
    chosen[documents[best], slots] = tags[best]

    spare = chosen.size  # the place of all votes for tags that were not chosen
    places = np.full(len(guesses), spare, np.int32)
    places[voted[best]] = documents[best] * KNOWN_SLOTS + slots
    width = len(FIRST_GUESS)
    cells = votes.columns * (spare + 1) + places[cells]
    tally = np.bincount(cells, votes.weights, width * (spare + 1)).reshape(width, spare + 1)
    return Candidates(chosen, tally[:, :spare].astype(np.float32).reshape(width, *chosen.shape))


def vote_features(tally: np.ndarray) -> dict[str, Features]:
    """By scorer."""

    def best_and_sum(scorer: str) -> list[np.ndarray]:
        cues = tally[COLUMNS[scorer]]
        return [cues.max(axis=0), cues.sum(axis=0) / 2]

    scores = {
        "neighbours": [*tally[COLUMNS["neighbours"]]],
        "likeness": [*tally[COLUMNS["likeness"]]],
        "key words": best_and_sum("key words"),
        "sites": best_and_sum("sites"),
        "title openings": [*tally[COLUMNS["title openings"]]],
        "co-occurrence": best_and_sum("co-occurrence"),
        "given": [*best_and_sum("given"), *tally[COLUMNS["is given"]]],
    }
    roots, shares = roots_and_shares(np.array([row for rows in scores.values() for row in rows]))
    return {
        scorer: {"roots": roots[rows], "shares of the best": shares[rows]}
        for scorer, rows in slices_of(scores).items()
    }
