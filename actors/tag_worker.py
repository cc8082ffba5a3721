"""Works for the tags that it owns, and keeps its share of the documents in its shard."""

# Ray reads each method's signature, and some of these types are not imported.
from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from msgspec import msgpack
from ray.exceptions import RayActorError

from actors.runtime.model_source import MasterModels
from actors.runtime.spawning import Handle, actor_log, root_cause
from graffiti_ray.store.orders import Orders
from graffiti_ray.store.pending import PendingDocument
from graffiti_ray.store.running import Report, WorkerStatus
from graffiti_ray.store.shards import Shard
from graffiti_ray.system.placement import Assignment, HostFolder

if TYPE_CHECKING:
    from graffiti_ray.crawl.crawler import Crawler
    from graffiti_ray.models.meaning.encoder import EncoderFiles
    from graffiti_ray.store.predictions import Prediction
    from graffiti_ray.store.vectors import Batch
    from graffiti_ray.system.analyzer import Analyzer

PAUSE_AFTER_FAULT_S = 0.5
BUSY_LOOK_S, IDLE_LOOK_S = 0.2, 1


class TagWorker:
    """The crawler and the analyzer are imported on first need: importing files needs neither."""

    def __init__(
        self, assignment: Assignment, folder: HostFolder, registry: Handle, cache: Handle
    ) -> None:
        self._assignment = assignment
        self._folder = folder
        self._registry = registry
        self._cache = cache
        self._orders: Orders | None = None
        self._tokenized = 0
        self._fault: str | None = None
        self._indexing: asyncio.Task[None] | None = None
        self._crawler: Crawler | None = None
        self._analyzer: Analyzer | None = None
        self._log = actor_log("worker")

    def __repr__(self) -> str:
        return self._assignment.name

    async def reconcile(self, orders: Orders, known: Report | None = None) -> Report:
        """Follows the orders until there is other news than `known`, or newer orders come."""
        if self._orders is None or orders.issued >= self._orders.issued:
            self._orders = orders
        while self._orders is orders:
            if orders.pending and (self._indexing is None or self._indexing.done()):
                self._indexing = asyncio.create_task(self._index_pending())
            await self._crawl(orders)
            if self._report() != known:
                break
            busy = orders.pending or orders.links or orders.round
            await asyncio.sleep(BUSY_LOOK_S if busy else IDLE_LOOK_S)
        return self._report()

    def _report(self) -> Report:
        status = WorkerStatus(
            self._assignment.name, self._assignment.host, self._fault, self._tokenized
        )
        if self._crawler:
            status.tags = self._crawler.feeds.rounds()
            status.error = status.error or self._crawler.fault
        return status, self._crawler.requests if self._crawler else 0

    async def encode(self, files: EncoderFiles, texts: list[str], names: bool) -> Batch:
        """For training with meaning."""
        from graffiti_ray.models.meaning.encoder import encoder_of

        return texts, await asyncio.to_thread(lambda: encoder_of(files).encode(texts, names))

    async def _crawl(self, orders: Orders) -> None:
        if (crawler := self._crawler) and crawler.settings != orders.settings.fetch:
            self._crawler = None
            await crawler.close()
        if self._crawler is None and (orders.crawling or (orders.links and orders.fetching)):
            from actors.runtime.crawl_services import CrawlServices
            from graffiti_ray.crawl.crawler import Crawler

            services = CrawlServices(self._registry)
            self._crawler = Crawler(self._assignment.shard, orders.settings.fetch, services)
        if self._crawler and self._orders:
            self._crawler.reconcile(self._orders)

    async def _index_pending(self) -> None:
        try:
            first_id = 0
            while documents := await self._index_next(first_id):
                first_id = documents[-1].id + 1
            self._fault = None
        except RayActorError:  # it restarts, and the next orders start this over
            await asyncio.sleep(PAUSE_AFTER_FAULT_S)
        except Exception as error:
            self._log.exception("cannot tokenise")
            cause = root_cause(error)
            self._fault = None if isinstance(cause, RayActorError) else str(cause)
            await asyncio.sleep(PAUSE_AFTER_FAULT_S)

    async def _index_next(self, first_id: int) -> list[PendingDocument]:
        """Commits in an order that a crash cannot hurt: term IDs, the shard, the pointer."""
        orders = self._orders
        assert orders
        packed, wanted = await self._registry.next_pending.remote(
            orders.worker, orders.workers, first_id
        )
        if not (documents := msgpack.decode(packed, type=list[PendingDocument])):
            return documents
        from graffiti_ray.system.indexing import TokenizedBatch

        predictions = await asyncio.to_thread(self._predict, documents, wanted) if wanted else {}
        batch = await asyncio.to_thread(TokenizedBatch, documents)
        ids = await self._cache.ids.remote(batch.words)
        Shard(self._folder.shard(self._assignment.slot)).put(batch.with_ids(ids))
        done = [(document.id, document.digest) for document in documents]
        await self._registry.point_to_shard.remote(self._assignment.shard, done, predictions)
        self._tokenized += len(documents)
        figures = len(documents), len(predictions), self._tokenized
        self._log.info("tokenised=%d predicted=%d total=%d", *figures)
        return documents

    def _predict(
        self, documents: list[PendingDocument], wanted: dict[int, int]
    ) -> dict[int, Prediction]:
        from graffiti_ray.system.analyzer import Analyzer

        assert self._orders
        version, model = self._orders.model_version, self._orders.settings.crawl.live_model
        try:
            if self._analyzer is None:
                self._analyzer = Analyzer(self._folder.path, self._assignment.slot, MasterModels())
            return self._analyzer.predict(documents, wanted, version, model)
        except RayActorError:
            raise
        except Exception:  # the score can do without these; the next model cannot
            self._log.exception("cannot predict")
            return {}
