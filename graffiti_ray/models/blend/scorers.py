"""Run every scorer on a batch, and lay their findings out as one table for the network.

To add a scorer, write a function that gives named features, list it in `Scorers.describe`, and
make the prior again (`benchmarks.make_prior`). One that also proposes tags goes in `votes.py`.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count

import numpy as np
from msgspec import Struct, structs

from graffiti_ray.arrays import any_place
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend.candidates import (
    KNOWN_SLOTS,
    Candidates,
    choose_candidates,
    vote_features,
)
from graffiti_ray.models.blend.features import (
    Habits,
    document_features,
    ridge_features,
    tag_features,
)
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.occurrences import SLOTS, occurrence_features
from graffiti_ray.models.blend.phrases import find_phrases, phrase_features
from graffiti_ray.models.blend.queries import Features, Neighbours, QueryBatch
from graffiti_ray.models.blend.search import Search
from graffiti_ray.models.blend.vectors import Frequencies, count_terms
from graffiti_ray.models.blend.votes import collect_votes
from graffiti_ray.models.names import Mentions

KNOWN, NEW_ONES, ALL = slice(0, KNOWN_SLOTS), slice(KNOWN_SLOTS, None), slice(None)
_MOST_TAGS_LOOKED_UP = 8192  # describing more would hold up a suggestion


class FeatureTable(Struct):
    """Each document has the same slots: first for known tags, then for new ones."""

    table: np.ndarray  # (documents, slots, features)
    columns: dict[str, slice]  # each scorer's features
    filled: np.ndarray  # (documents, slots)
    tags: np.ndarray  # (documents, known slots)
    spans: np.ndarray  # (documents, new slots, 2)
    candidates: Candidates
    neighbours: Neighbours


class Scorers(Struct, dict=True):
    frequencies: Frequencies
    history: History
    likeness: Likeness

    def vectorize(self, batch: Batch, cutoffs: np.ndarray | None = None) -> QueryBatch:
        """By default the documents see every example."""
        earliest = len(self.history.labels) if cutoffs is None else cutoffs.min()
        if cutoffs is None:
            cutoffs = np.full(len(batch), earliest)
        counts, mentions = count_terms(batch.tokens), batch.mentions
        if self._all_known_after >= earliest:
            at = self.history.known(mentions.tag, cutoffs[batch.tokens.document[mentions.start]])
            mentions = Mentions(*(column[at] for column in structs.astuple(mentions)))
        own = np.full(len(batch), -1) if batch.own is None else batch.own
        vectors = self.frequencies.weigh(counts)
        latest = earliest == len(self.history.labels)
        return QueryBatch(batch, counts, vectors, cutoffs, latest, own, any_place(own), mentions)

    @cached_property
    def _all_known_after(self) -> int:
        return int(self.history.first_use.max(initial=-1))

    def describe(self, queries: QueryBatch, search: Search) -> FeatureTable:
        history, cutoffs, neighbours = self.history, queries.cutoffs, search.neighbours()
        votes = collect_votes(queries, neighbours, history, self.likeness)
        candidates = choose_candidates(votes, cutoffs, history)
        tags, phrases = candidates.tags, find_phrases(queries, self.frequencies)
        of_known = {
            "ridge": ridge_features(search.ridge_scores(tags)),
            **vote_features(candidates.tally),
            **self._tag_features(queries, tags),
        }
        of_new = {"phrases": phrase_features(queries, phrases, history, self.frequencies)}
        habits = self._latest_habits if queries.latest else Habits.at(cutoffs, history)
        of_all = {
            "occurrences": occurrence_features(queries, tags, phrases),
            "document": document_features(queries.batch, neighbours, history, habits),
        }
        table, columns = _lay_out(len(tags), [(KNOWN, of_known), (NEW_ONES, of_new), (ALL, of_all)])
        filled = np.concatenate([tags >= 0, phrases.spans[:, :, 1] > 0], axis=1)
        return FeatureTable(table, columns, filled, tags, phrases.spans, candidates, neighbours)

    def _tag_features(self, queries: QueryBatch, tags: np.ndarray) -> dict[str, Features]:
        """They are the same for every document that is new, so those look them up."""
        history = self.history
        all_new = queries.latest and not queries.any_own
        pays = 0 < len(history.first_use) <= _MOST_TAGS_LOOKED_UP and next(self._earlier_batches)
        if not (all_new and pays):
            return tag_features(tags, queries.cutoffs, queries.own, history, self.likeness)
        return {
            scorer: {"all": table.take(tags, axis=1)}
            for scorer, table in self._latest_tag_features.items()
        }

    @cached_property
    def _earlier_batches(self) -> Iterator[int]:
        """A process that asks only once is spared the table."""
        return count()

    @cached_property
    def _latest_tag_features(self) -> dict[str, np.ndarray]:
        """By scorer: (features, tags)."""
        history = self.history
        tags, cutoff = np.arange(len(history.first_use))[None], np.array([len(history.labels)])
        scorers = tag_features(tags, cutoff, np.array([-1]), history, self.likeness)
        return {
            scorer: np.vstack([v.reshape(-1, tags.size) for v in named.values()], dtype=np.float32)
            for scorer, named in scorers.items()
        }

    @cached_property
    def _latest_habits(self) -> Habits:
        return Habits.at(np.array([len(self.history.labels)]), self.history)


def _lay_out(
    documents: int, groups: list[tuple[slice, dict[str, Features]]]
) -> tuple[np.ndarray, dict[str, slice]]:
    """The table, with 0 in the slots that a scorer does not describe, and each scorer's columns."""
    places, columns, width = [], {}, 0
    for slots, scorers in groups:
        for scorer, features in scorers.items():
            first = width
            for values in features.values():
                start, width = width, width + (len(values) if values.ndim == 3 else 1)
                places.append((start, width, slots, values))
            columns[scorer] = slice(first, width)
    table = np.zeros((documents, width, SLOTS), np.float32)
    by_feature = table.transpose(1, 0, 2)
    for start, stop, slots, values in places:
        by_feature[start:stop, :, slots] = values
    return table.transpose(0, 2, 1), columns
