"""A worker's way to the registry, the site permits and the metrics while it crawls."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from ray.exceptions import RayActorError, RayError, RayTaskError
from ray.util.metrics import Counter

from actors.runtime.spawning import Handle, actor_log, spawn
from actors.site_permits import SITE_PERMITS, SitePermits
from graffiti_ray.crawl.permits import Answer, Claim
from graffiti_ray.errors import GraffitiError
from graffiti_ray.system.placement import HEAD

ASK_AGAIN_S = 0.25


class CrawlServices:
    def __init__(self, registry: Handle) -> None:
        self.before_poll = _patient(registry.before_poll)
        self.put_poll = _patient(registry.put_poll)
        self.exchange_links = _patient(registry.exchange_links)
        self._permits: Handle = None
        self._fetches = Counter("graffiti_fetches", "Pages fetched and feeds polled", ("kind",))
        self._errors = Counter("graffiti_fetch_errors", "Failures by cause", ("kind", "cause"))

    async def permits(self, claim: Claim) -> Answer:
        while True:
            try:
                if self._permits is None:  # a system that never fetches never pays for it
                    self._permits = await asyncio.to_thread(spawn, SitePermits, SITE_PERMITS, HEAD)
                return await self._permits.answer.remote(claim)
            except (RayError, ValueError) as error:
                actor_log("worker").info("waiting for the site permits: %s", type(error).__name__)
                self._permits = None
                await asyncio.sleep(ASK_AGAIN_S)

    def count_fetch(self, kind: str, cause: str | None) -> None:
        self._fetches.inc(tags={"kind": kind})
        if cause:
            self._errors.inc(tags={"kind": kind, "cause": cause.partition(":")[0]})


def _patient(method: Any) -> Callable[..., Awaitable[Any]]:
    async def call(*arguments: object) -> Any:
        while True:
            try:
                return await method.remote(*arguments)
            except RayActorError:
                await asyncio.sleep(ASK_AGAIN_S)
            except RayTaskError as error:
                raise GraffitiError(str(error.cause)) from error

    return call
