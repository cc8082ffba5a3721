"""From the registry's manifest and the shards' answers to one Corpus."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from itertools import chain

import numpy as np

from graffiti_ray.document import fold_tag
from graffiti_ray.identity import digest
from graffiti_ray.models.corpus import Corpus
from graffiti_ray.store.documents import View
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.records import Record
from graffiti_ray.store.shards import ShardContents
from graffiti_ray.store.tag_book import TagBook, count_tags
from graffiti_ray.store.terms import TermStore

EPOCH = date(1970, 1, 1).toordinal()


class Collation:
    """Gathers the documents that were there at its start, in as many rounds as that takes.

    Each is needed only once, so it ends even while a crawl keeps changing them.
    """

    def __init__(self, view: View, only: Collection[int] | None = None) -> None:
        self.book = view.book()
        self.changes = view.value("changes", int, 0)
        self.gone: list[int] = []  # removed or retired, so their words can go too
        self.missing: set[int] = set()
        for record in view.all_records():
            if record.state != "live":
                self.gone.append(record.id)
            elif only is None or record.id in only:
                self.missing.add(record.id)
        self.records: list[Record] = []
        self._parts: list[ShardContents] = []

    def manifest(self, view: View) -> dict[str, list[Record]]:
        """The missing documents that have their words by now, by shard."""
        shards = defaultdict(list)
        for id in sorted(self.missing):
            shard = view.get("pointers", pack_id(id))
            if shard is None and view.get("pending", pack_id(id)) is not None:
                continue
            record = view.record(id)
            if record is None or record.state != "live":
                self.missing.remove(id)
            else:
                shards[(shard or b"").decode()].append(record)
        return shards

    def take(self, asked: Sequence[Record], contents: ShardContents) -> list[int]:
        """Returns the IDs of the documents that the shard did not have."""
        found = [record for record, held in zip(asked, contents.found, strict=True) if held]
        self.records += found
        self._parts.append(contents)
        self.missing.difference_update(record.id for record in found)
        return [record.id for record in asked if record.id in self.missing]

    def corpus(self, terms: TermStore) -> Corpus:
        # Not by position in the source, which depends on how the documents were split in files.
        rank = [(record.date or "", digest(record.key)) for record in self.records]
        order = sorted(range(len(rank)), key=rank.__getitem__)
        records = [self.records[row] for row in order]
        words, rows = self._words(terms)
        tags, tag_rows = _number_tags(records, self.book)
        return Corpus(
            words=words,
            word_ids=np.concatenate([rows[row] for row in order]),
            word_offsets=np.cumsum([0, *(len(rows[row]) for row in order)]),
            tags=tags,
            tag_ids=np.fromiter(chain.from_iterable(tag_rows), np.int32),
            tag_offsets=np.cumsum([0, *map(len, tag_rows)]),
            days=np.array([_day(record.date) for record in records]),
            keys=[record.key for record in records],
            titles=[record.title for record in records],
            urls=[record.url or record.path or "" for record in records],
            uris=[self.book.uris[tag] for tag in tags] if self.book.concepts else None,
            banned_tags=sorted({*self.book.ignored, *self.book.merges}),
        )

    def _words(self, terms: TermStore) -> tuple[list[str], list[np.ndarray]]:
        """Renumbered by their strings, so that the order of arrival decides nothing."""
        term_ids = np.unique(np.concatenate([part.term_ids for part in self._parts]))
        words = terms.words(term_ids.tolist())
        order = sorted(range(len(words)), key=words.__getitem__)
        numbers = np.argsort(order).astype(np.int32)
        rows = []
        for part in self._parts:
            renumbered = numbers[np.searchsorted(term_ids, part.term_ids)][part.words]
            ends = np.cumsum(part.lengths).tolist()
            rows += [renumbered[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        return [words[position] for position in order], rows


def _number_tags(records: Sequence[Record], book: TagBook) -> tuple[list[str], list[list[int]]]:
    topics = [book.topics(record) for record in records]
    spellings = {folded: spelling for folded, (spelling, _) in count_tags(topics).items()}
    for label in book.uris:
        if book.shown(label) == label and book.is_topic(label):
            spellings[fold_tag(label)] = label
    numbers = {folded: number for number, folded in enumerate(sorted(spellings))}
    rows = [sorted(numbers[fold_tag(tag)] for tag in tags) for tags in topics]
    return [spellings[folded] for folded in numbers], rows


def _day(stamp: str | None) -> float:
    return date.fromisoformat(stamp[:10]).toordinal() - EPOCH if stamp else math.nan
