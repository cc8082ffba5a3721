"""What the network is told about a known tag, and about the document.

A feature is an array of (documents, slots); a name may stand for several, along a first axis.
Empty slots hold any finite value.
"""

from typing import NamedTuple

import numpy as np

from graffiti_ray.arrays import any_place, pick
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend.events import HIT, MENTION, TAG_EVENTS, USE, tag_key
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.queries import Features, Neighbours
from graffiti_ray.text.tokens import TEXT

# The recent windows: what each counts, and its length in examples, as a base and a share of all.
_WINDOW_EVENTS = np.array([USE, USE, USE, MENTION, HIT])
_WINDOW_BASES = np.array([20, 50, 100, 100, 100])[:, None, None]
_WINDOW_DIVISORS = np.array([100, 15, 4, 4, 4])[:, None, None]
_NEIGHBOUR_RANKS = np.array([0, 4, -1])


def roots_and_shares(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores on a gentler scale, and as shares of the document's best."""
    positive = np.maximum(scores, 0)
    return np.sqrt(positive), positive / (positive.max(axis=-1, keepdims=True) + np.float32(0.01))


def ridge_features(scores: np.ndarray) -> Features:
    missing = np.isnan(scores)
    scores = np.where(missing, np.float32(0), scores)
    root, share = roots_and_shares(scores)
    return {
        "score": scores,
        "score, spread near 0": np.arcsinh(50 * scores),
        "no weights": missing,
        "rank": np.log1p((-scores).argsort(axis=1, kind="stable").argsort(axis=1)),
        "root": root,
        "share of the best": share,
    }


def tag_features(
    tags: np.ndarray, cutoffs: np.ndarray, own: np.ndarray, history: History, likeness: Likeness
) -> dict[str, Features]:
    """How each tag has been used: in all and when it was mentioned, and then lately."""
    log, cutoffs, own = history.tags, cutoffs[:, None], own[:, None]
    keys = tag_key(tags, np.arange(TAG_EVENTS)[:, None, None])
    windows = np.minimum(_WINDOW_BASES + cutoffs // _WINDOW_DIVISORS, cutoffs)
    starts, stops = log.places(keys, cutoffs)
    counts = stops - starts
    recent = stops[_WINDOW_EVENTS] - log.place(keys[_WINDOW_EVENTS], cutoffs - windows)
    last_use = log.examples(stops[USE] - 1)
    if any_place(own[:, 0]):
        in_own = log.has(keys, own) & (own >= 0)
        counts -= in_own
        recent -= in_own[_WINDOW_EVENTS] & (own >= cutoffs - windows)
        last_use = np.where(last_use == own, log.examples(stops[USE] - 2), last_use)

    counts, recent, seen = (array.astype(np.float32) for array in (counts, recent, cutoffs))
    uses, mentions, hits, title_mentions, title_hits = counts
    share, hit_rate = (uses + 0.5) / (seen + 5), (hits + 0.3) / (mentions + 1.5)
    ages = cutoffs - np.array([last_use * (uses > 0), np.maximum(pick(history.first_use, tags), 0)])
    ages = np.maximum(ages, 0)
    usage = {
        "counts of each event": np.log1p(counts),
        "share of examples": np.log(share),
        "used once": uses == 1,
        "hit rate": hit_rate,
        "log hit rate": np.log(hit_rate),
        "hit rate in titles": (title_hits + 1.5 * np.sqrt(hit_rate)) / (title_mentions + 1.5),
        "uses with a mention": (hits + 0.5) / (uses + 1),
        "uses with a title mention": (title_hits + 0.3) / (uses + 1),
        "rate without a mention": np.log((uses - hits + 0.3) / (seen - mentions + 5)),
        "words and letters": pick(likeness.sizes, tags).transpose(2, 0, 1),
    }
    recency = {
        "uses over expected": np.log((recent[:3] + 1) / (share * windows[:3] + 1)),
        "hits over expected": np.log((recent[4] + 1) / (hit_rate * recent[3] + 1)),
        "ages of last and first use": np.sqrt(ages / (seen + 10)),
        "uses overdue": np.log1p(ages[0] * share),
    }
    if not history.dated:
        recency = {name: np.zeros(values.shape) for name, values in recency.items()}
    return {"usage": usage, "recency": recency}


class Habits(NamedTuple):
    """How the user was tagging just before each document's cutoff."""

    usual: np.ndarray  # tags per example
    features: Features

    @classmethod
    def at(cls, cutoffs: np.ndarray, history: History) -> Habits:
        window = np.minimum(cutoffs, 100 + cutoffs // 10)
        totals = (history.totals[cutoffs] - history.totals[cutoffs - window]).T
        usual = (totals[0] + 3) / (window + 1)
        features = {
            "examples": np.log1p(np.minimum(cutoffs, 20_000)),
            "tags per example": np.log(usual),
            "hits, title hits, first uses per use": np.sqrt((totals[1:] + 0.5) / (totals[0] + 1)),
            "dated": np.full(len(cutoffs), history.dated),
        }
        return cls(usual, _for_all_slots(features))


def document_features(
    batch: Batch, neighbours: Neighbours, history: History, habits: Habits
) -> Features:
    """The same for all of a document's candidates."""
    lengths, usual = batch.tokens.field_lengths(), habits.usual
    similarities, offsets = neighbours.similarities, history.labels.offsets
    sizes = offsets.take(neighbours.examples + 1, mode="clip") - offsets[neighbours.examples]
    nearby = (np.vecdot(sizes, similarities) / usual + 1) / (similarities.sum(axis=1) + 1)
    given = np.zeros(len(batch)) if batch.given is None else batch.given.lengths()
    features = {
        "words in URL, title and text": np.log1p(lengths),
        "no text": lengths[TEXT] == 0,
        "neighbours' tags over usual": np.log(nearby),
        "similarity of first, fifth and last neighbour": np.sqrt(similarities.T[_NEIGHBOUR_RANKS]),
        "given tags": np.log1p(np.minimum(given, 6)),
        "given over usual": np.minimum(given / usual, 2),
    }
    return _for_all_slots(features) | habits.features


def _for_all_slots(features: Features) -> Features:
    return {name: values[..., None] for name, values in features.items()}
