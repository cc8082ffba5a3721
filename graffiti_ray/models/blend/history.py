"""What had happened before any point in the collection.

Every count takes a cutoff: the number of examples that it may see. So one piece of code scores
a new document, and scores each example for training as if only its past existed.
"""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, distinct, largest, offsets_of
from graffiti_ray.models.blend.events import (
    HIT,
    TAG_EVENTS,
    TITLE_HIT,
    USE,
    EventLog,
    examples_of,
    keys_of,
    tag_key,
)

_POPULAR = 12
_UNIVERSAL_SHARE = 0.6


class History(Struct):
    labels: Rows  # examples by tags, oldest first
    tags: EventLog
    words: EventLog
    first_use: np.ndarray  # for each tag; -1 if a vocabulary made it known from the start
    totals: np.ndarray  # (examples + 1, 4): running counts of uses, hits, title hits, first uses
    popular: np.ndarray  # the tags most used overall and lately
    universal: np.ndarray  # those that most examples have
    dated: bool
    fixed: bool  # the tags are a vocabulary

    @classmethod
    def of(
        cls, labels: Rows, tags: EventLog, words: EventLog, tag_count: int, fixed: bool, dated: bool
    ) -> History:
        count = len(labels)
        uses = tag_key(np.arange(tag_count), USE)
        first, lately, last = tags.place(uses, np.array([[0], [count - count // 10], [count]]))
        first_use = np.where(last > first, tags.examples(first), count)
        cells = examples_of(tags.entries) * TAG_EVENTS + keys_of(tags.entries) % TAG_EVENTS
        events = np.bincount(cells, minlength=count * TAG_EVENTS).reshape(count, TAG_EVENTS)
        counted = [
            *events.T[[USE, HIT, TITLE_HIT]],
            np.bincount(first_use, minlength=count)[:count],
        ]
        popular = [largest(last - start, _POPULAR) for start in (first, lately)]
        return cls(
            labels,
            tags,
            words,
            np.full(tag_count, -1) if fixed else first_use,
            np.column_stack([offsets_of(counts) for counts in counted]).astype(np.int32),
            distinct(np.concatenate(popular)),
            (last - first > _UNIVERSAL_SHARE * count).nonzero()[0],
            dated,
            fixed,
        )

    def known(self, tags: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
        """Banned tags count as known, since they may not be proposed as new."""
        real = tags < len(self.first_use)
        known = ~real
        known[real] = self.first_use[tags[real]] < cutoffs[real]
        return known

    def in_use(self) -> np.ndarray:
        """For each tag, whether it may be suggested."""
        return self.first_use < len(self.labels)
