"""Training a store: collate its documents, fit on a pool, publish. None of it needs Ray."""

import shutil
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from msgspec import Raw

from graffiti_ray.errors import GraffitiError, StoreError
from graffiti_ray.models.parts.training import train_collection
from graffiti_ray.models.pools import CollectionPool, SharedValueLostError
from graffiti_ray.progress import Progress, silent
from graffiti_ray.store import published as publishing
from graffiti_ray.store.baseline import Baseline
from graffiti_ray.store.layout import Store
from graffiti_ray.store.pending import count_pending
from graffiti_ray.store.published import Published
from graffiti_ray.store.vectors import EncodeBatches
from graffiti_ray.system.batches import Collated
from graffiti_ray.system.collation import Collation, Manifest, tag_rules
from graffiti_ray.system.encoding import encode_here, write_meaning
from graffiti_ray.system.placement import shard_host

MOST_ATTEMPTS = 6
LONG_QUEUE = 20_000  # documents to tokenise: an import, which is only counted until it has passed

WaitUntilNone = Callable[[str, Callable[[], int]], None]  # a step's name, and what is left of it


class Collector(Protocol):
    def collect(self, store: Store, only: Collection[int] | None) -> Collation:
        """With no document missing."""


@dataclass
class Trainer:
    store: Store
    collector: Collector
    pool: CollectionPool
    progress: Progress = silent
    encode: EncodeBatches = encode_here

    def train(self) -> Published:
        """Publish a model of every document, unless the one in service is that."""
        store = self.store
        if publishing.is_current(store) and (current := publishing.read_published(store)):
            return current
        started, folder = time.monotonic(), publishing.new_model_folder(store)
        try:
            published = self.fit(None, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        published.seconds = time.monotonic() - started
        publishing.publish(store, folder, published)
        return published

    def fit(self, only: Collection[int] | None, folder: Path) -> Published:
        """Write a model of these documents into a folder. What a Collator held dies with it."""
        for _ in range(MOST_ATTEMPTS):
            try:
                return self._fit_once(only, folder)
            except SharedValueLostError:
                self.progress("Starting again, as a Collator was lost", None)
        raise GraffitiError(
            "The Collators keep dying, most likely for lack of memory: free some, or set"
            " `collators = 1` under [system], and train again."
        )

    def _fit_once(self, only: Collection[int] | None, folder: Path) -> Published:
        store, settings = self.store, self.store.settings.models
        collation = self.collector.collect(store, only)
        if not collation.pieces:
            raise StoreError("The store has no documents: add some with `graffiti add SOURCE`.")
        documents = sum(piece.documents for piece in collation.pieces)
        index = train_collection(
            collation.pieces, tag_rules(collation.book), settings, self.pool, folder, self.progress
        )
        ids = collation.fingerprints.nonzero()[0].tolist()
        write_meaning(store, ids, collation.book, folder, self.encode, self.progress)
        fingerprints = collation.fingerprints.astype(">u8").tobytes()
        Baseline(fingerprints, Raw(collation.packed_book), settings).save(folder)
        last = publishing.read_published(store)
        return Published(
            version=last.version + 1 if last else 1,
            fingerprint=publishing.model_fingerprint(store, collation.fingerprint()),
            changes=collation.changes,
            documents=documents,
            tagged=sum(index.tagged),
            tags=len(index.tags),
            time=time.time(),
        )


@dataclass
class ShardCollector:
    """Has the documents read beside their shards, and those that a shard lacks tokenised again."""

    ask_shards: Callable[[Manifest, Collation], Iterable[Collated]]  # may leave some unanswered
    hosts: Callable[[], Collection[str]]  # those that can be asked
    wait_until_none: WaitUntilNone

    def collect(self, store: Store, only: Collection[int] | None) -> Collation:
        with store.documents.reading() as view:
            collation = Collation(view, only)
        self.wait_until_none("Collating", lambda: self._steps_left(store, collation))
        return collation

    def _steps_left(self, store: Store, collation: Collation) -> int:
        """Two for a document that is not yet tokenised, one until its shard has answered."""
        with store.documents.reading() as view:
            missing, queued = collation.count_missing(), count_pending(view, len(collation.missing))
            if queued > LONG_QUEUE:
                return missing + queued
            waiting = len(collation.waiting(view))
            # A crawl keeps some pending at any moment, and they must not hold up the rest.
            if waiting * 2 > missing:
                return missing + waiting
            manifest = collation.manifest(view)
        lost: list[int] = []
        for shard in [shard for shard in manifest if shard_host(shard) not in self.hosts()]:
            lost += manifest.pop(shard).tolist()
        for collated in self.ask_shards(manifest, collation):
            lost += collated.lost
            collation.take(collated)
        if lost:
            with store.documents.editing() as edit:
                edit.requeue(lost)
        return 2 * collation.count_missing()
