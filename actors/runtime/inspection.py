"""Verifying every host's cache and shards against the registries."""

from collections.abc import Iterator, Sequence

import numpy as np
import ray

from actors.runtime.collator_pool import LOST
from actors.runtime.crew import Crew
from actors.runtime.trainer import ask_shards
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.layout import Store
from graffiti_ray.store.pending import pending_document
from graffiti_ray.store.records import Record
from graffiti_ray.store.shards import ShardContents
from graffiti_ray.system.collation import Collation
from graffiti_ray.system.indexing import pending_words

BATCH = 5000


def inspect_hosts(crew: Crew, store: Store, *, repair: bool) -> list[str]:
    """With `repair`, a wrong cache is emptied and wrong documents are queued for their shards."""
    problems = []
    deadline_s = store.settings.system.deadline_s
    for host, cache in crew.caches.items():
        try:
            cached = ray.get(cache.contents.remote(), timeout=deadline_s)
            if cached != crew.terms.known(list(cached)):
                problems.append(f"The cache on {host} disagrees with the term registry.")
                if repair:
                    ray.get(cache.clear.remote(), timeout=deadline_s)
        except (*LOST, TimeoutError):
            problems.append(f"The cache on {host} gave no answer.")

    with store.documents.reading() as view:
        manifest = Collation(view).manifest(view)
    for shard, records in manifest.items():
        wrong: list[int] = []
        for start in range(0, len(records), BATCH):
            asked = records[start : start + BATCH]
            _, contents = next(ask_shards(crew, {shard: asked}, [], deadline_s), (asked, None))
            wrong += _wrong_in_shard(crew, store, shard, asked, contents)
        if wrong:
            problems.append(f"Shard {shard} lacks or garbles {len(wrong):,} of its documents.")
            if repair:
                with store.documents.editing() as edit:
                    edit.requeue(wrong)
    return problems


def _wrong_in_shard(
    crew: Crew, store: Store, shard: str, asked: Sequence[Record], contents: ShardContents | None
) -> Iterator[int]:
    held = {}
    if contents and contents.term_ids.max(initial=0) < max(1, len(crew.terms)):
        words = np.array(crew.terms.words(contents.term_ids.tolist()), object)[contents.words]
        ids = (record.id for record, found in zip(asked, contents.found, strict=True) if found)
        held = dict(zip(ids, np.split(words, np.cumsum(contents.lengths)), strict=False))
    with store.documents.reading() as view:
        for record in asked:
            # One that has changed or moved since the manifest was taken is no fault.
            moved = view.get("pointers", pack_id(record.id)) != shard.encode()
            now = view.record(record.id)
            if moved or now is None or now.words_digest != record.words_digest:
                continue
            if record.id not in held or held[record.id].tolist() != pending_words(
                pending_document(view, now)
            ):
                yield record.id
