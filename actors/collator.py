"""A member of the pool that trains and tags, beside the shards."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from actors.runtime.model_source import MasterModels
from actors.runtime.spawning import actor_log
from graffiti_ray.models.pools import Pool
from graffiti_ray.store.shards import Shard, ShardContents
from graffiti_ray.store.terms import TermCache
from graffiti_ray.system.batches import Collated, collate_shard
from graffiti_ray.system.model_copies import ModelCopies
from graffiti_ray.system.placement import HostFolder
from graffiti_ray.system.tagging import Tagging, suggest_packed


class Collator:
    """Each call has a thread, so one that waits for the pool does not keep this member from it."""

    def __init__(self, name: str, folder: HostFolder) -> None:
        from graffiti_ray.models.training import warm_up

        self._name = name
        self._folder = folder
        self._log = actor_log("collator")
        warm_up()

    def __repr__(self) -> str:
        return self._name

    async def collate(
        self, slot: int, records: list[bytes], book: bytes, gone: np.ndarray, pool: Pool
    ) -> Collated:
        shard, terms = Shard(self._folder.shard(slot)), TermCache(self._folder.cache)
        await asyncio.to_thread(shard.drop, gone.tolist())
        collated = await asyncio.to_thread(collate_shard, shard, terms, records, book, pool)
        self._log.info("collated=%d lost=%d", len(collated.ids), len(collated.lost))
        return collated

    async def read_shard(self, slot: int, ids: list[int], digests: list[bytes]) -> ShardContents:
        return await asyncio.to_thread(Shard(self._folder.shard(slot)).collate, ids, digests)

    async def run(
        self, number: int, function: Callable[..., Any], *arguments: object
    ) -> tuple[int, Any]:
        return number, await asyncio.to_thread(function, *arguments)

    async def suggest(
        self, number: int, tagging: Tagging, batch: bytes
    ) -> tuple[int, bytes | None]:
        folder: Path | None = tagging.folder
        if not self._folder.on_head:
            copies = ModelCopies(self._folder.path, MasterModels())
            found = await asyncio.to_thread(copies.folder, tagging.version)
            folder = found[1] if found else None
        return await self.run(number, suggest_packed, folder, tagging, batch)

    async def is_working(self) -> bool:
        before = time.process_time()
        await asyncio.sleep(1)
        return time.process_time() - before > 0.03
