"""The collection's vectors with its tags. It has nothing to solve, and learns by adding rows."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find
from graffiti_ray.document import fold_tag
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.meaning.encoder import Encode, passage
from graffiti_ray.models.meaning.vectors import lengths_of, trust_in
from graffiti_ray.models.suggestion import Example

MOST_DOCUMENTS = 50_000  # the newest: it bounds the time to encode, and that of each search


class Encoded(Struct):
    """Documents, with no text left in them."""

    keys: np.ndarray  # hashes
    passages: np.ndarray  # hashes of what was encoded
    days: np.ndarray  # NaN where there is no date
    vectors: np.ndarray
    tags: list[Sequence[str]]
    rejected: list[Sequence[str]]

    @classmethod
    def of(cls, examples: Sequence[Example], encode: Encode) -> Encoded:
        passages = [passage(example.title, example.text) for example in examples]
        keys, tags = key_hashes(e.key for e in examples), [example.tags for example in examples]
        dates = np.array([(example.date or "NaT")[:10] for example in examples], "datetime64[D]")
        days = np.where(np.isnat(dates), np.nan, dates.astype(np.int64)).astype(np.float32)
        return cls(
            keys,
            key_hashes(passages),
            days,
            encode(passages, False),
            tags,
            [e.rejected for e in examples],
        )


class MeaningIndex(Struct, dict=True):
    """Its documents are sorted by key hash."""

    keys: np.ndarray
    passages: np.ndarray
    days: np.ndarray
    vectors: np.ndarray
    labels: Rows
    rejections: Rows
    tags: list[str]  # folded
    names: np.ndarray  # each tag's vector

    @classmethod
    def of(cls, documents: Encoded, unused: Iterable[str], encode: Encode) -> MeaningIndex:
        """`unused` are tags that no document need have."""
        tags, none = sorted(set(map(fold_tag, unused))), np.zeros(0, np.uint64)
        labels = Rows.of_sets([])
        empty = cls(
            none,
            none,
            documents.days[:0],
            documents.vectors[:0],
            labels,
            labels,
            tags,
            encode(tags, True),
        )
        return empty.updated(documents, none, encode)

    def updated(self, documents: Encoded, gone: np.ndarray, encode: Encode) -> MeaningIndex:
        """With these documents, in place of any with their keys, and without the `gone` keys."""
        named = {fold_tag(tag) for tags in (*documents.tags, *documents.rejected) for tag in tags}
        new_tags = sorted(named - self.numbers.keys())
        number = self.numbers | {tag: len(self.tags) + n for n, tag in enumerate(new_tags)}

        def extended(held: Rows, more: list[Sequence[str]]) -> Rows:
            return Rows.stack(
                [held, Rows.of_sets([{number[fold_tag(t)] for t in m} for m in more])]
            )

        keys = np.concatenate([self.keys, documents.keys])
        stale = np.isin(self.keys, np.concatenate([gone, documents.keys]))
        rows = np.append(~stale, np.ones(len(documents.keys), bool)).nonzero()[0]
        rows = rows[keys[rows].argsort(kind="stable")]
        return MeaningIndex(
            keys[rows],
            np.concatenate([self.passages, documents.passages])[rows],
            np.concatenate([self.days, documents.days])[rows],
            np.concatenate([self.vectors, documents.vectors])[rows],
            extended(self.labels, documents.tags).select(rows),
            extended(self.rejections, documents.rejected).select(rows),
            self.tags + new_tags,
            np.concatenate([self.names, encode(new_tags, True)]),
        )

    def look_up(self, passages: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Which of these passages have a vector here, and those vectors."""
        order = self._by_passage
        found, places = find(self.passages[order], key_hashes(passages))
        return found, self.vectors[order[places]]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.tags)}

    @cached_property
    def tagged(self) -> Tagged:
        rows = ((self.labels.lengths() > 0) & self.vectors.any(axis=1)).nonzero()[0]
        labels, vectors = self.labels.select(rows), self.vectors[rows]
        holders = labels.transposed(len(self.tags))
        trust = trust_in(self.vectors[self.labels.lengths() > 0])
        floats = vectors.astype(np.float32)
        days = np.nan_to_num(self.days[rows], nan=np.inf)
        ages = 1 - np.sort(days).searchsorted(days, "right") / max(len(days), 1)
        return Tagged(self.keys[rows], ages, floats, lengths_of(vectors), labels, holders, trust)

    @cached_property
    def rejected(self) -> tuple[np.ndarray, np.ndarray]:
        """For each rejection, the document's vector and the tag."""
        return self.vectors[self.rejections.owners()], self.rejections.columns

    @cached_property
    def _by_passage(self) -> np.ndarray:
        return self.passages.argsort(kind="stable")


class Tagged(Struct):
    """The documents that have both tags and a vector, laid out for searching."""

    keys: np.ndarray
    ages: np.ndarray  # the share of the documents that are newer; 0 without a date
    vectors: np.ndarray
    lengths: np.ndarray
    labels: Rows
    holders: Rows  # tags by documents
    trust: float
