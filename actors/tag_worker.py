"""Works for the tags that it owns, and keeps its share of the documents in its shard."""

import asyncio

from msgspec import msgpack
from ray.exceptions import RayActorError

from actors.spawning import Handle, actor_log
from graffiti_ray.store.running import WorkerStatus
from graffiti_ray.store.shards import Shard
from graffiti_ray.store.work import Leased
from graffiti_ray.system.orders import Orders
from graffiti_ray.system.placement import HostFolder, Seat

PAUSE_AFTER_FAULT_S = 0.5


class TagWorker:
    def __init__(self, seat: Seat, folder: HostFolder, registry: Handle, cache: Handle) -> None:
        self._seat = seat
        self._folder = folder
        self._registry = registry
        self._cache = cache
        self._orders: Orders | None = None
        self._status = WorkerStatus(seat.name, seat.host)
        self._indexing: asyncio.Task[None] | None = None
        self._log = actor_log("worker")

    def __repr__(self) -> str:
        return self._seat.name

    async def obey(self, orders: Orders) -> WorkerStatus:
        if self._orders is None or orders.issued > self._orders.issued:
            self._orders = orders
            if orders.pending and (self._indexing is None or self._indexing.done()):
                self._indexing = asyncio.create_task(self._index_pending())
        return self._status

    async def _index_pending(self) -> None:
        try:
            first_id = 0
            while leased := await self._lease(first_id):
                await self._index(leased)
                first_id = leased[-1].id + 1
            self._status.error = None
        except RayActorError:  # it restarts, and the next orders start this over
            await asyncio.sleep(PAUSE_AFTER_FAULT_S)
        except Exception as error:
            self._log.exception("cannot tokenise")
            cause = getattr(error, "cause", error)
            self._status.error = None if isinstance(cause, RayActorError) else str(cause)
            await asyncio.sleep(PAUSE_AFTER_FAULT_S)

    async def _lease(self, first_id: int) -> list[Leased]:
        assert self._orders
        packed = await self._registry.lease.remote(
            self._orders.worker, self._orders.workers, first_id
        )
        return msgpack.decode(packed, type=list[Leased])

    async def _index(self, leased: list[Leased]) -> None:
        """Commits in an order that a crash cannot hurt: term IDs, the shard, the pointer."""
        from graffiti_ray.system.indexing import TokenizedBatch

        batch = await asyncio.to_thread(TokenizedBatch, leased)
        ids = await self._cache.ids.remote(batch.words)
        Shard(self._folder.shard(self._seat.slot)).put(batch.with_ids(ids))
        done = [(document.id, document.digest) for document in leased]
        await self._registry.point_to_shard.remote(self._seat.shard, done)
        self._status.tokenized += len(leased)
        self._log.info("tokenised=%d total=%d", len(leased), self._status.tokenized)
