"""A store's meaning and declared tags, kept up with what was stored since."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import nlargest, nsmallest

import numpy as np
from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.errors import StoreError
from graffiti_ray.files import write_atomically
from graffiti_ray.identity import digest
from graffiti_ray.models import storage
from graffiti_ray.models.declared.model import READ_CHARACTERS, DeclaredModel
from graffiti_ray.models.declared.stage import Decisions, Declared
from graffiti_ray.models.meaning.encoder import Encode, passage
from graffiti_ray.models.meaning.stage import Meaning
from graffiti_ray.models.parts.folder import MODEL_FORMAT
from graffiti_ray.models.stages import Stages
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.models.topic import Topic
from graffiti_ray.operations.learning import Learner
from graffiti_ray.store.examples import record_example
from graffiti_ray.store.layout import Store
from graffiti_ray.store.records import Record, collection_order
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.vectors import VectorCache, vectors_path
from graffiti_ray.store.view import View, pack_value
from graffiti_ray.system.encoding import encode_here
from graffiti_ray.text.tokenizer import TOKENIZER_VERSION

_CACHE_FILE = "declared.cache"  # it follows from the registry
_SAMPLE = 2000  # documents, from which declared tags are guessed
_MOST_DECIDED = 2000
_MOST_ENCODED = 500  # of the latest changes; the others wait for the next training


class _Kept(Struct):
    inputs: str  # a digest of all that it depends on, but for the documents
    fitted: int  # the store's count of changes then
    followed: int  # and that up to which it has the decisions
    declared: Declared


class StoreStages:
    """For one published model. Not safe to share between threads."""

    def __init__(self, store: Store, learner: Learner) -> None:
        self._store, self.learner = store, learner
        self._meaning = Meaning.load(learner.folder) if learner.folder else None
        self._change_count = learner.published.changes  # that `_meaning` has followed
        self._changed: set[int] = set()  # the IDs of the documents that it has not as trained
        self._kept: _Kept | None = None

    def current(self) -> Stages:
        with self._store.documents.reading() as view:
            book = self.learner.book
            return Stages(self._follow_meaning(view, book), self._follow_declared(view, book))

    def _follow_meaning(self, view: View, book: TagBook) -> Meaning | None:
        records = [
            record
            for record in (_changed(view, self._change_count) if self._meaning else ())
            if record.id in self._changed or self.learner.baseline.differs(record)
        ]
        if self._meaning and records:
            decided = [each for each in records if _teaches(each, book)][-_MOST_ENCODED:]
            examples = [_example(view, record, book) for record in decided]
            encode = self._encode(self._meaning)
            self._meaning = self._meaning.learnt(examples, _keys(records), encode)
            self._changed.update(record.id for record in records)
        self._change_count = view.change_count()
        return self._meaning

    def _encode(self, meaning: Meaning) -> Encode:
        """Through the store's cache, where that can be written."""
        with suppress(OSError, StoreError):
            if os.access(self._store.path, os.W_OK):
                return VectorCache(vectors_path(self._store), meaning.files, encode_here).encode
        return meaning.encode

    def _follow_declared(self, view: View, book: TagBook) -> Declared | None:
        if not (topics := book.declared_topics()):
            return None
        versions = self.learner.published.fingerprint, f"{MODEL_FORMAT}.{TOKENIZER_VERSION}"
        inputs = digest(pack_value((topics, book.merges)).hex(), *versions).hex()
        path, now = self._store.path / _CACHE_FILE, view.change_count()
        if not _fits(self._kept, inputs, now):
            with suppress(StoreError):
                self._kept = storage.read(_Kept, path)
        if not (kept := _fits(self._kept, inputs, now)):
            kept = self._kept = _Kept(inputs, now, now, self._fit(view, book, topics))
            with suppress(OSError):
                write_atomically(path, storage.pack(kept), durable=False)
        records = _changed(view, kept.followed)
        decided = [_example(view, record, book) for record in _decided(records, book, topics)]
        kept.declared = kept.declared.learnt(decided, _keys(records), _uses(view, book, topics))
        kept.followed = now
        return kept.declared

    def _fit(self, view: View, book: TagBook, topics: list[Topic]) -> Declared:
        sample = nsmallest(_SAMPLE, view.records(), lambda record: digest(record.key))
        examples = (_example(view, record, book) for record in sample)
        queries = [Query(each.text, each.title, each.url) for each in examples]
        vectors = names = None
        if meaning := self._meaning:
            encode = self._encode(meaning)
            passages = [passage(query.title, query.text) for query in queries]
            found, known = meaning.index.look_up(passages)
            vectors = np.zeros((len(queries), meaning.files.dimensions), np.int8)
            vectors[found] = known
            later = np.setdiff1d(np.arange(len(queries)), found)[:_MOST_ENCODED]
            vectors[later] = encode([passages[row] for row in later], False)
            names = encode([topic.spelt_out() for topic in topics], True)
        model = DeclaredModel.fit(topics, queries, vectors, names)
        latest = nlargest(_MOST_DECIDED, _decided(view.records(), book, topics), collection_order)
        decisions = Decisions.of(model, [_example(view, record, book) for record in latest])
        return Declared(model, decisions, np.zeros(len(topics)))


def _fits(kept: _Kept | None, inputs: str, change_count: int) -> _Kept | None:
    """Not if so much has changed that its sample is another collection's."""
    if kept is None or kept.inputs != inputs:
        return None
    changes = change_count - kept.fitted
    return kept if 0 <= changes <= len(kept.declared.model.members) // 4 else None


def _changed(view: View, change_count: int) -> list[Record]:
    return list(filter(None, map(view.record, view.changed_since(change_count))))


def _teaches(record: Record, book: TagBook) -> bool:
    example = record_example(record, book)
    return record.state == "live" and bool(example.tags or example.rejected)


def _keys(records: Sequence[Record]) -> list[str]:
    return [key for record in records for key in (record.key, *record.former_keys)]


def _example(view: View, record: Record, book: TagBook) -> Example:
    return record_example(record, book, view.text(record.id).joined[:READ_CHARACTERS])


def _decided(records: Iterable[Record], book: TagBook, topics: list[Topic]) -> Iterator[Record]:
    """Those on which a person put or refused one of the topics."""
    tags = {fold_tag(topic.tag) for topic in topics}
    for record in records:
        labels = book.labels(record).items() if record.state == "live" else ()
        if any(tag in tags and label.state != "written" for tag, label in labels):
            yield record


def _uses(view: View, book: TagBook, topics: list[Topic]) -> np.ndarray:
    uses: Counter[str] = Counter()
    for tag, counts in view.tag_uses().items():
        uses[fold_tag(book.shown(tag))] += sum(counts)
    return np.array([uses[fold_tag(topic.tag)] for topic in topics])
