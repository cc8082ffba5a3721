"""What had happened before any point in the collection.

Every count takes a horizon: the number of examples that it may see. So one piece of code scores
a new document, and scores each example for training as if only its past existed.
"""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, distinct, find, offsets_of
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend.vectors import SITE, STEM, term_ids
from graffiti_ray.models.names import VERBATIM
from graffiti_ray.text.lexicon import CAPITAL
from graffiti_ray.text.spans import ALL_STEMMED
from graffiti_ray.text.tokens import TITLE

# What can happen to a tag in a document. A hit is a mention of a tag that the document has.
USE, MENTION, HIT, TITLE_MENTION, TITLE_HIT = range(5)
TAG_EVENTS = 5
# What can happen to a word: it occurs, or it lies in, before or after a hit.
OCCURS, INSIDE, BEFORE, AFTER = (role << 31 for role in range(4))
_DOCUMENT_BITS = 28


class Ledger(Struct):
    """Pairs of a key and an example, sorted."""

    entries: np.ndarray

    @classmethod
    def of(cls, parts: list[np.ndarray]) -> "Ledger":
        entries = np.concatenate([np.zeros(0, np.int64), *parts])
        entries.sort()
        return cls(entries)

    def place(self, keys: np.ndarray, horizons: np.ndarray | int) -> np.ndarray:
        """The difference between two places of a key counts its examples in between."""
        return self.entries.searchsorted(_entries(keys, horizons))

    def count(self, keys: np.ndarray, horizons: np.ndarray) -> np.ndarray:
        return self.place(keys, horizons) - self.place(keys, 0)

    def examples(self, places: np.ndarray) -> np.ndarray:
        if not len(self.entries):
            return np.zeros_like(places)
        return self.entries.take(places, mode="clip") & ((1 << _DOCUMENT_BITS) - 1)


def _entries(keys: np.ndarray, examples: np.ndarray | int) -> np.ndarray:
    return keys.astype(np.int64, copy=False) << _DOCUMENT_BITS | examples


class Events(Struct):
    """The ledgers' entries for a run of examples."""

    tags: np.ndarray
    words: np.ndarray
    glued: np.ndarray  # tags that a text wrote as separate words

    @classmethod
    def of(cls, batch: Batch, counts: Rows, labels: Rows, first: int) -> "Events":
        tokens, spans, mentions = batch.tokens, batch.spans, batch.mentions
        owners, example = labels.owners() + first, tokens.document + first
        tag, start, place = mentions.tag, mentions.start, example[mentions.start]
        hit = np.zeros(len(tag), bool)
        hit[find(owners << 32 | labels.columns, place << 32 | tag)[0]] = True
        titled = tokens.field[start] == TITLE
        tags = [_entries(labels.columns * TAG_EVENTS + USE, owners)]
        events = {MENTION: tag >= 0, HIT: hit, TITLE_MENTION: titled, TITLE_HIT: hit & titled}
        tags += [_entries(tag[at] * TAG_EVENTS + event, place[at]) for event, at in events.items()]

        whole = np.isin(counts.columns & 3, (STEM, SITE))
        words = [_entries(counts.columns[whole], counts.owners()[whole] + first)]
        # Of phrases, only those in a title or with capitals: the rest would be too many.
        salient = (tokens.field == TITLE) | (tokens.lexicon.shape[tokens.word] & CAPITAL > 0)
        size, at = (spans.whole[1:3] & salient).nonzero()
        words.append(_entries(term_ids(spans.keys[ALL_STEMMED, size + 1, at], STEM), example[at]))
        stems = term_ids(spans.keys[ALL_STEMMED, 0], STEM)
        start, stop = start[hit], (start + mentions.size)[hit]
        follows = np.append(tokens.follows, False)
        roles = [(INSIDE, start), (INSIDE, stop - 1), (BEFORE, start[follows[start]] - 1)]
        roles.append((AFTER, stop[follows[stop]]))
        words += [_entries(stems[at] | role, example[at]) for role, at in roles]

        glued = tag[hit & (mentions.size > 1) & (mentions.closeness == VERBATIM)]
        return cls(distinct(np.concatenate(tags)), distinct(np.concatenate(words)), distinct(glued))


class History(Struct):
    labels: Rows
    tags: Ledger
    words: Ledger
    first_use: np.ndarray  # for each tag; -1 if a vocabulary made it known from the start
    totals: np.ndarray  # (examples + 1, 4): running counts of uses, hits, title hits, first uses
    popular: np.ndarray  # the tags most used overall and lately
    dated: bool

    @classmethod
    def of(
        cls, events: list[Events], labels: Rows, tag_count: int, fixed: bool, dated: bool
    ) -> "History":
        count = len(labels)
        tags = Ledger.of([part.tags for part in events])
        first_use = np.full(tag_count, count)
        np.minimum.at(first_use, labels.columns, labels.owners())
        kinds = (tags.entries >> _DOCUMENT_BITS) % TAG_EVENTS
        counted = [tags.examples((kinds == kind).nonzero()[0]) for kind in (USE, HIT, TITLE_HIT)]
        totals = [
            offsets_of(np.bincount(x, minlength=count)[:count]) for x in (*counted, first_use)
        ]
        popular = [
            np.argsort(-np.bincount(labels.columns[labels.offsets[start] :]), kind="stable")[:12]
            for start in (0, count - count // 10)
        ]
        return cls(
            labels,
            tags,
            Ledger.of([part.words for part in events]),
            np.full(tag_count, -1) if fixed else first_use,
            np.column_stack(totals),
            distinct(np.concatenate(popular)),
            dated,
        )

    def known(self, tags: np.ndarray, horizons: np.ndarray) -> np.ndarray:
        """Banned tags count as known, since they may not be proposed as new."""
        real = tags < len(self.first_use)
        known = ~real
        known[real] = self.first_use[tags[real]] < horizons[real]
        return known
