"""A worker's share of the links: fetches them, hands in the results and takes more."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress

from graffiti_ray.crawl.fetcher import Fetched, Fetcher
from graffiti_ray.crawl.link_queue import Job, Share
from graffiti_ray.crawl.registry import FetchedPage
from graffiti_ray.crawl.services import Services
from graffiti_ray.store.records import Fetch
from graffiti_ray.urls import redacted

GATHER_S = 0.1  # results that come within this time share a message and a commit
ASK_AGAIN_S = 0.5
NO_SHARE = Share(worker=0, workers=1, crawling=frozenset(), fetching=False)
log = logging.getLogger(__name__)


class LinkWork:
    def __init__(self, fetcher: Fetcher, services: Services) -> None:
        self.fault: str | None = None  # what keeps results from being stored
        self.fetched = self.failed = 0
        self._fetcher = fetcher
        self._services = services
        self._share = NO_SHARE
        self._jobs: dict[asyncio.Task[None], Job] = {}
        self._results: list[FetchedPage] = []
        self._has_results = asyncio.Event()
        self._exchanging: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._jobs)

    def reconcile(self, share: Share, any_links: bool) -> None:
        """What is no longer its share is dropped at once; the registry still has it."""
        if share != self._share:
            self._share = share
            for task, job in list(self._jobs.items()):
                if not self._is_mine(job):
                    del self._jobs[task]
                    task.cancel()
        idle = self._exchanging is None or self._exchanging.done()
        if idle and any_links and (share.crawling or share.fetching):
            self._exchanging = asyncio.create_task(self._keep_exchanging())

    def halt(self) -> None:
        self.reconcile(NO_SHARE, any_links=False)

    def _is_mine(self, job: Job) -> bool:
        return self._share.has_site(job.host) and any(map(self._share.wants, job.links))

    async def _keep_exchanging(self) -> None:
        while True:
            try:
                await self._exchange()
                self.fault = None
            except Exception as error:
                if self.fault != str(error):
                    log.exception("cannot store fetched pages")
                self.fault = str(error)
            if not self._jobs and not self._results:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_results.wait(), ASK_AGAIN_S)
            await asyncio.sleep(GATHER_S)

    async def _exchange(self) -> None:
        self._has_results.clear()
        results = list(self._results)
        held: defaultdict[str, set[int]] = defaultdict(set)
        for job in self._jobs.values():
            held[job.host].update(link.id for link in job.links)
        jobs = await self._services.exchange_links(results, self._share, dict(held))
        del self._results[: len(results)]
        for job in filter(self._is_mine, jobs):
            self._jobs[asyncio.create_task(self._fetch(job))] = job

    async def _fetch(self, job: Job) -> None:
        try:
            fetched = await self._fetcher.page(job.url, job.allow_hosts)
        except Exception as error:  # whatever a page holds, it costs only itself
            log.exception("cannot read url=%r", redacted(job.url))
            fetched = Fetched("skipped", f"unreadable page: {type(error).__name__}")
        # In one step, so that a link is always either held or among the results.
        self._jobs.pop(asyncio.current_task(), None)  # type: ignore[arg-type]
        fetch = Fetch(fetched.status, fetched.cause)
        self._results.append(FetchedPage(job.links, fetch, fetched.title, fetched.text))
        self._has_results.set()
        self.fetched += 1
        self.failed += fetched.status != "ok"
        self._services.count_fetch("page", fetched.cause or None)
        figures = job.links[0].tag, redacted(job.url), fetched.status, fetched.cause
        log.info("fetched tag=%r url=%r status=%s %s", *figures)
