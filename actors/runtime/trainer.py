"""The Master's training: collate every shard, fit on the pool, publish."""

import shutil
import time
from collections.abc import Callable, Collection, Iterator
from functools import reduce
from operator import xor
from pathlib import Path

import ray
from ray.exceptions import GetTimeoutError

from actors.runtime.collator_pool import LOST, CollatorPool
from actors.runtime.crew import Crew
from actors.runtime.spawning import actor_log
from graffiti_ray.errors import GraffitiError, StoreError
from graffiti_ray.models.training import train_model
from graffiti_ray.store import published as publishing
from graffiti_ray.store.documents import fingerprint, pack_value
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import Published
from graffiti_ray.store.records import Record
from graffiti_ray.store.shards import ShardContents
from graffiti_ray.system.collation import Collation

Report = Callable[[str, float | None], None]
WaitUntilNone = Callable[[str, Callable[[], int]], None]


def ask_shards(
    crew: Crew, manifest: dict[str, list[Record]], gone: list[int], deadline_s: float
) -> Iterator[tuple[list[Record], ShardContents | None]]:
    """Each shard's answer, from a Collator on its host; None if that host is away.

    A shard whose Collator died on the way is left out, to be asked again.
    """
    answers = []
    for shard, records in manifest.items():
        host, _, slot = shard.partition("/")
        if collators := crew.collators.get(host):
            asked = [record.id for record in records], [record.words_digest for record in records]
            collator = collators[int(slot) % len(collators)]
            answers.append((shard, collator.collate.remote(int(slot), *asked, gone)))
        else:
            yield records, None
    for shard, answer in answers:
        try:
            yield manifest[shard], ray.get(answer, timeout=deadline_s)
        except LOST:
            time.sleep(0.5)
        except GetTimeoutError as error:
            raise GraffitiError(
                f"Shard {shard} gave no answer in {deadline_s:.0f} s, so the last model stays in"
                " service: look at that host and train again."
            ) from error


class Trainer:
    def __init__(self, crew: Crew, wait_until_none: WaitUntilNone, report: Report) -> None:
        self._crew = crew
        self._wait_until_none = wait_until_none
        self._report = report
        self._pool = CollatorPool(lambda: [c for host in crew.collators.values() for c in host])
        self._log = actor_log("trainer")

    def train(self, store: Store) -> Published:
        if publishing.is_current(store) and (current := publishing.read_published(store)):
            return current
        started, folder = time.monotonic(), publishing.new_model_folder(store)
        try:
            published = self.fit(store, None, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        published.seconds = time.monotonic() - started
        publishing.publish(store, folder, published)
        self._log.info(
            "model=%d documents=%d seconds=%.1f",
            published.version,
            published.documents,
            published.seconds,
        )
        return published

    def fit(self, store: Store, only: Collection[int] | None, folder: Path) -> Published:
        collation = self._collate(store, only)
        if not collation.records:
            raise StoreError("The store has no documents: add some with `graffiti add SOURCE`.")
        corpus = collation.corpus(self._crew.terms)
        stamps = reduce(xor, (record.stamp for record in collation.records))
        last = publishing.read_published(store)
        published = Published(
            version=last.version + 1 if last else 1,
            fingerprint=publishing.model_fingerprint(
                store, fingerprint(stamps, pack_value(collation.book))
            ),
            changes=collation.changes,
            documents=len(corpus.keys),
            tagged=int((corpus.tag_offsets[1:] > corpus.tag_offsets[:-1]).sum()),
            tags=len(corpus.tags),
            time=time.time(),
        )
        del collation  # training needs the memory
        train_model(corpus, store.settings.models, self._pool, folder, self._report)
        return published

    def _collate(self, store: Store, only: Collection[int] | None) -> Collation:
        documents, deadline_s = store.documents, store.settings.system.deadline_s
        with documents.reading() as view:
            collation = Collation(view, only)

        def steps_left() -> int:
            """Two for a document that is not yet tokenised, one until its shard has answered."""
            with documents.reading() as view:
                waiting = view.count_among("pending", collation.missing)
                # A crawl keeps some pending at any moment, and they must not hold up the rest.
                if waiting * 2 > len(collation.missing):
                    return len(collation.missing) + waiting
                manifest = collation.manifest(view)
            lost: list[int] = []
            for records, contents in ask_shards(self._crew, manifest, collation.gone, deadline_s):
                lost += collation.take(records, contents) if contents else [r.id for r in records]
            if lost:
                self._log.info("rebuilding=%d", len(lost))
                with documents.editing() as edit:
                    edit.requeue(lost)
            return 2 * len(collation.missing)

        self._wait_until_none("Collating", steps_left)
        return collation
