"""The plain Trainer, wired to the Collators."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import ray

from actors.runtime.collator_pool import CollatorPool
from actors.runtime.crew import Crew
from actors.runtime.encoding import encode_on_workers
from actors.runtime.spawning import Handle
from graffiti_ray.models.pieces import PIECE_DOCUMENTS
from graffiti_ray.progress import Progress
from graffiti_ray.store.layout import Store
from graffiti_ray.system.batches import Collated
from graffiti_ray.system.collation import Collation, Manifest, packed_rows
from graffiti_ray.system.placement import shard_host, shard_slot
from graffiti_ray.system.trainer import ShardCollector, Trainer, WaitUntilNone

PAUSE_AFTER_LOSS_S = 0.5


def cluster_trainer(
    crew: Crew, store: Store, wait_until_none: WaitUntilNone, progress: Progress
) -> Trainer:
    pool = CollatorPool(lambda: crew.collators, store.settings.system.deadline_s)

    def ask_host(host: str, manifest: Manifest, collation: Collation) -> list[Collated]:
        batches = [
            (shard_slot(shard), ids[start : start + PIECE_DOCUMENTS], start)
            for shard, ids in manifest.items()
            if shard_host(shard) == host
            for start in range(0, len(ids), PIECE_DOCUMENTS)
        ]

        def submit(collator: Handle, number: int) -> ray.ObjectRef:
            slot, ids, start = batches[number]
            with store.documents.reading() as view:
                records = packed_rows(view, "records", ids.tolist())
            gone = collation.gone[: 0 if start else None]  # once for a shard
            return collator.collate.remote(slot, records, collation.packed_book, gone, pool)

        answers = list(pool.attempt(submit, range(len(batches)), host))
        if len(answers) < len(batches):
            time.sleep(PAUSE_AFTER_LOSS_S)
        return answers

    def ask_shards(manifest: Manifest, collation: Collation) -> Iterator[Collated]:
        hosts = set(map(shard_host, manifest))
        with ThreadPoolExecutor(len(hosts) or 1) as threads:
            return chain(*threads.map(lambda host: ask_host(host, manifest, collation), hosts))

    collector = ShardCollector(ask_shards, lambda: crew.collators.keys(), wait_until_none)
    encode = encode_on_workers(crew, store.settings.system.deadline_s)
    return Trainer(store, collector, pool, progress, encode)
