"""All that one worker does on the web, under one set of fetch settings."""

import asyncio
import logging
from time import monotonic

from graffiti_ray.crawl.feed_work import FeedWork
from graffiti_ray.crawl.fetcher import Fetcher
from graffiti_ray.crawl.link_queue import Share
from graffiti_ray.crawl.link_work import LinkWork
from graffiti_ray.crawl.permits import PermitHolder
from graffiti_ray.crawl.services import Services
from graffiti_ray.net.sites import Sites
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.store.orders import Orders

LOG_EVERY_S = 30
log = logging.getLogger(__name__)


class Crawler:
    def __init__(self, name: str, settings: FetchSettings, services: Services) -> None:
        """A later Crawler of the same name takes over this one's permits."""
        self.settings = settings
        sites = Sites(settings, shared=True)
        self._fetcher = Fetcher(settings, sites)
        self.feeds = FeedWork(self._fetcher.client, services)
        self.links = LinkWork(self._fetcher, services)
        self._permits = asyncio.create_task(PermitHolder(name, sites, services.permits).run())
        self._logged_at = monotonic()

    def reconcile(self, orders: Orders) -> None:
        """Never waits, so a stop is not held up by the work that it stops."""
        self.feeds.reconcile(orders)
        share = Share(orders.worker, orders.workers, orders.crawling, orders.fetching)
        self.links.reconcile(share, orders.links)
        if monotonic() - self._logged_at > LOG_EVERY_S:
            self._logged_at, links = monotonic(), self.links
            figures = sorted(self.feeds.rounds()), links.fetched, links.failed, len(links)
            log.info("tags=%r fetched=%d failed=%d fetching=%d", *figures)

    @property
    def fault(self) -> str | None:
        return self.feeds.fault or self.links.fault

    @property
    def requests(self) -> int:
        return self._fetcher.client.requests

    async def close(self) -> None:
        self.feeds.halt()
        self.links.halt()
        self._permits.cancel()
        await self._fetcher.client.close()
