"""Tags that a person took off similar documents become less likely.

The network cannot learn this: collections come with tags, and without the refusals.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, offsets_of, ramp
from graffiti_ray.models.blend.postings import Postings
from graffiti_ray.models.names import name_keys

# A document's say rises from 0 to 1 as its similarity goes from the first to the second of these
# shares of the yardstick: the similarity of the nearest examples that do have the tag.
_NO_SAY, _FULL_SAY = 0.3, 0.8
_LEAST_YARDSTICK, _MOST_YARDSTICK = 0.2, 0.42
_HEARD = 3  # the nearest rejections that count, and the examples that set the yardstick
_ANSWER = 0.7  # how much of a rejection's say a later acceptance takes, if it has a full say
_TRUST = 6.0  # in the network, against the cube of the rejections' say


class Rejections(Struct):
    """Documents with the tags that were taken off them."""

    keys: np.ndarray  # of the documents
    serials: np.ndarray  # the order of decisions; 0 for those before training
    vectors: Rows
    names: Rows  # documents by the tags' name keys, since a tag may be known nowhere else

    @classmethod
    def of(
        cls, keys: np.ndarray, serials: np.ndarray, vectors: Rows, tags: Sequence[Sequence[str]]
    ) -> Rejections:
        names = name_keys([tag for some in tags for tag in some])
        offsets = offsets_of(np.array([len(some) for some in tags], np.int64))
        return cls(keys, serials, vectors, Rows(offsets, names, np.ones(len(names), bool)))


class RejectionIndex(Struct):
    postings: Postings
    # For each rejected tag of each document:
    documents: np.ndarray
    keys: np.ndarray
    serials: np.ndarray
    names: np.ndarray

    @classmethod
    def of(cls, rejections: Rejections) -> RejectionIndex:
        owners = rejections.names.owners()
        columns = rejections.keys[owners], rejections.serials[owners], rejections.names.columns
        return cls(Postings.of(rejections.vectors), owners, *columns)

    def without(self, keys: np.ndarray) -> RejectionIndex:
        kept = ~np.isin(self.keys, keys)
        columns = self.documents, self.keys, self.serials, self.names
        return RejectionIndex(self.postings, *(column[kept] for column in columns))


class Opinions(Struct):
    """Documents that are for or against one of a document's candidates."""

    slots: np.ndarray
    similarities: np.ndarray
    serials: np.ndarray


def find_rejections(
    indexes: list[RejectionIndex], vectors: Rows, names: np.ndarray
) -> Iterator[tuple[int, Opinions]]:
    """The documents that have any, given the name key in each of (documents, slots)."""
    compared = [index.postings.similarities(vectors)[:, index.documents] for index in indexes]
    rejected = np.concatenate([index.names for index in indexes])
    serials = np.concatenate([index.serials for index in indexes])
    for row, similarities in enumerate(np.concatenate(compared, axis=1)):
        near = (similarities > _NO_SAY * _LEAST_YARDSTICK).nonzero()[0]
        at, slots = (rejected[near, None] == names[row]).nonzero()
        if len(at):
            yield row, Opinions(slots, similarities[near[at]], serials[near[at]])


def discounts(against: Opinions, carrying: Opinions, slots: int) -> np.ndarray:
    """For each slot, what its probability is multiplied by. `carrying` comes nearest first.

    One rejection with a full say leaves 86%, two leave 43%, and three or more 18%. An example that
    got the tag after a rejection takes most of its say away; older ones only set the yardstick.
    """
    factors = np.ones(slots)
    for slot in set(against.slots.tolist()):
        no, yes = against.slots == slot, carrying.slots == slot
        nearest = carrying.similarities[yes][:_HEARD]
        yardstick = np.clip(nearest.sum() / max(len(nearest), 1), _LEAST_YARDSTICK, _MOST_YARDSTICK)
        later = carrying.serials[yes] > against.serials[no, None]
        answered = _ANSWER * _say(carrying.similarities[yes] / yardstick) * later
        says = _say(against.similarities[no] / yardstick) * (1 - answered).prod(axis=1)
        factors[slot] = _TRUST / (_TRUST + np.sort(says)[-_HEARD:].sum() ** 3)
    return factors


def _say(shares: np.ndarray) -> np.ndarray:
    return ramp(shares, _NO_SAY, _FULL_SAY)
