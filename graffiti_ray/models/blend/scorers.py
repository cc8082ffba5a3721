"""Run every scorer on a batch, and lay their findings out as one table for the network."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, largest
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend import features
from graffiti_ray.models.blend.candidates import (
    KNOWN_SLOTS,
    Neighbours,
    Question,
    find_candidates,
)
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.phrases import find_phrases, phrase_features
from graffiti_ray.models.blend.ridge import Block
from graffiti_ray.models.blend.routing import Router
from graffiti_ray.models.blend.vectors import Frequencies, count_terms
from graffiti_ray.models.names import Mentions

_NEIGHBOURS = 40
KNOWN, NEW_ONES, ALL = slice(0, KNOWN_SLOTS), slice(KNOWN_SLOTS, None), slice(None)


class Findings(Struct):
    """Each document has the same slots: first for known tags, then for new ones."""

    table: np.ndarray  # (documents, slots, features)
    filled: np.ndarray  # (documents, slots)
    tags: np.ndarray  # (documents, known slots)
    spans: np.ndarray  # (documents, new slots, 2)
    columns: dict[str, slice]  # each scorer's features


class Scorers(Struct):
    frequencies: Frequencies
    history: History
    likeness: Likeness
    router: Router

    def ask(self, batch: Batch, horizons: np.ndarray | None = None) -> Question:
        if horizons is None:
            horizons = np.full(len(batch), len(self.history.labels))
        counts, found = count_terms(batch.tokens), batch.mentions
        at = self.history.known(found.tag, horizons[batch.tokens.document[found.start]])
        mentions = Mentions(found.start[at], found.size[at], found.tag[at], found.closeness[at])
        own = np.full(len(batch), -1) if batch.own is None else batch.own
        return Question(batch, counts, self.frequencies.weigh(counts), horizons, own, mentions)

    def examine(self, question: Question, blocks: list[Block]) -> Findings:
        horizons, history = question.horizons, self.history
        searches = self.search(question.vectors, blocks)
        neighbours = nearest(searches, horizons, question.own)
        candidates = find_candidates(question, neighbours, history, self.likeness)
        tags = candidates.tags
        ridge = np.empty(tags.shape, np.float32)
        for block, rows, similarities in searches:
            ridge[rows] = block.scores(similarities, tags[rows], horizons[rows], question.own[rows])
        phrases = find_phrases(question, self.frequencies)
        known = {
            "ridge": features.ridge_features(ridge),
            **{name: features.score_features(votes) for name, votes in candidates.votes.items()},
            **features.tag_features(tags, horizons, history, self.likeness),
        }
        parts = [
            *((name, KNOWN, part) for name, part in known.items()),
            ("phrases", NEW_ONES, phrase_features(question, phrases, history, self.frequencies)),
            ("occurrences", ALL, features.occurrence_features(question, tags, phrases)),
            ("document", ALL, features.document_features(question, neighbours, history)),
        ]
        width = sum(len(part) for _, _, part in parts)
        table = np.zeros((len(tags), features.SLOTS, width), np.float32)
        columns, start = {}, 0
        for name, slots, part in parts:
            columns[name] = slice(start, start := start + len(part))
            table[:, slots, columns[name]] = part.transpose(1, 2, 0)
        filled = np.hstack([tags >= 0, phrases.spans[:, :, 1] > 0])
        return Findings(table, filled, tags, phrases.spans, columns)

    def search(
        self, vectors: Rows, blocks: list[Block]
    ) -> list[tuple[Block, np.ndarray, np.ndarray]]:
        """The blocks in use, each with its documents and their similarities to its members."""
        homes = self.router.route(vectors) if len(blocks) > 1 else np.zeros(len(vectors), np.int64)
        rows = {home: (homes == home).nonzero()[0] for home in sorted(set(homes.tolist()))}
        return [(blocks[h], at, blocks[h].similarities(vectors, at)) for h, at in rows.items()]


def nearest(
    searches: list[tuple[Block, np.ndarray, np.ndarray]], horizons: np.ndarray, own: np.ndarray
) -> Neighbours:
    shape = (len(horizons), _NEIGHBOURS)
    neighbours = Neighbours(np.zeros(shape, np.int64), np.zeros(shape))
    for block, rows, similarities in searches:
        visible = block.members.searchsorted(horizons[rows]).tolist()
        for row, similarity, count in zip(rows.tolist(), similarities, visible, strict=True):
            best = largest(similarity[:count], _NEIGHBOURS + 1)
            best = best[block.members[best] != own[row]][:_NEIGHBOURS]
            neighbours.examples[row, : len(best)] = block.members[best]
            neighbours.similarities[row, : len(best)] = similarity[best]
    return neighbours
