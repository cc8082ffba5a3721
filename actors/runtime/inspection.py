"""Verifying every host's cache and shards against the registries."""

from itertools import batched

import ray
from ray.exceptions import ObjectLostError, RayActorError

from actors.runtime.crew import Crew
from graffiti_ray.store.layout import Store
from graffiti_ray.system.collation import Collation
from graffiti_ray.system.indexing import garbled_documents
from graffiti_ray.system.placement import shard_host, shard_slot

BATCH = 5000
NO_ANSWER = (RayActorError, ObjectLostError, TimeoutError)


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
        except NO_ANSWER:
            problems.append(f"The cache on {host} gave no answer.")

    with store.documents.reading() as view:
        manifest = Collation(view).manifest(view)
    for shard, ids in manifest.items():
        try:
            lacking, garbled = _inspect_shard(crew, store, shard, ids.tolist())
        except NO_ANSWER:
            problems.append(f"Shard {shard} gave no answer.")
            continue
        for fault, wrong in (("lacks", lacking), ("garbles", garbled)):
            if wrong:
                problems.append(f"Shard {shard} {fault} {len(wrong):,} of its documents.")
        if repair and (lacking or garbled):
            with store.documents.editing() as edit:
                edit.requeue(lacking + garbled)
    return problems


def _inspect_shard(
    crew: Crew, store: Store, shard: str, ids: list[int]
) -> tuple[list[int], list[int]]:
    """The documents that it lacks, and those that it garbles."""
    if not (collators := crew.collators.get(shard_host(shard))):
        return ids, []
    lacking, garbled = [], []
    for batch in batched(ids, BATCH, strict=False):
        with store.documents.reading() as view:
            asked = list(filter(None, map(view.record, batch)))
        versions = [record.id for record in asked], [record.words_digest for record in asked]
        answer = collators[0].read_shard.remote(shard_slot(shard), *versions)
        held = ray.get(answer, timeout=store.settings.system.deadline_s)
        lacking += [record.id for record, has in zip(asked, held.found, strict=True) if not has]
        with store.documents.reading() as view:
            garbled += garbled_documents(view, crew.terms, asked, held)
    return lacking, garbled
