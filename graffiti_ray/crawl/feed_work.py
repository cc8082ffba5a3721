"""A worker's followed feeds: each is polled when it is due."""

import asyncio
import logging
from dataclasses import dataclass
from time import monotonic

from msgspec.structs import replace

from graffiti_ray.crawl.feed_polls import Poll
from graffiti_ray.crawl.polling import failed, pause_after, poll_feed
from graffiti_ray.crawl.services import Services
from graffiti_ray.net.client import Client
from graffiti_ray.net.url_parts import host_of
from graffiti_ray.store.follows import FeedState, Follow
from graffiti_ray.store.orders import Orders

PAUSE_AFTER_FAULT_S = 2
log = logging.getLogger(__name__)


@dataclass
class Schedule:
    follow: Follow
    state: FeedState | None = None
    polled_at: float = 0
    round: int = 0  # the last that it was polled for
    task: asyncio.Task[None] | None = None
    unstored: Poll | None = None  # kept, so that a full disk costs the site no more requests
    fault: str | None = None  # what keeps it from being stored


class FeedWork:
    def __init__(self, client: Client, services: Services) -> None:
        self._client = client
        self._services = services
        self._schedules: dict[tuple[str, str], Schedule] = {}

    @property
    def fault(self) -> str | None:
        return next(filter(None, (schedule.fault for schedule in self._schedules.values())), None)

    def reconcile(self, orders: Orders) -> None:
        follows = {tag: follow for tag, follow in orders.follows.items() if tag in orders.crawling}
        for (tag, url), schedule in list(self._schedules.items()):
            if follows.get(tag) != schedule.follow:
                self._drop(tag, url)
        for tag, follow in follows.items():
            for url in follow.feeds:
                schedule = self._schedules.setdefault((tag, url), Schedule(follow))
                if (schedule.task is None or schedule.task.done()) and _is_due(schedule, orders):
                    schedule.task = asyncio.create_task(self._run(tag, url, schedule, orders))

    def halt(self) -> None:
        for tag, url in list(self._schedules):
            self._drop(tag, url)

    def rounds(self) -> dict[str, int]:
        """For each tag, the last round in which all its feeds were polled."""
        rounds: dict[str, int] = {}
        for (tag, _), schedule in self._schedules.items():
            rounds[tag] = min(schedule.round, rounds.get(tag, schedule.round))
        return rounds

    def _drop(self, tag: str, url: str) -> None:
        if task := self._schedules.pop((tag, url)).task:
            task.cancel()

    async def _run(self, tag: str, url: str, schedule: Schedule, orders: Orders) -> None:
        try:
            poll = schedule.unstored or await self._poll(tag, url, schedule.follow, orders)
            schedule.unstored = poll
            await self._store(poll)
            schedule.state, schedule.unstored, schedule.fault = poll.state, None, None
            schedule.polled_at, schedule.round = monotonic(), max(schedule.round, orders.round)
        except Exception as error:
            if schedule.fault != str(error):
                log.exception("cannot store the poll of tag=%r", tag)
            schedule.fault = str(error)
            await asyncio.sleep(PAUSE_AFTER_FAULT_S)

    async def _poll(self, tag: str, url: str, follow: Follow, orders: Orders) -> Poll:
        last, also_allowed = await self._services.before_poll(tag, url)
        follow = replace(follow, allow_hosts=follow.allow_hosts + also_allowed)
        try:
            documents, state = await poll_feed(self._client, orders.settings, follow, url, last)
        except Exception as error:  # whatever a feed holds, it costs only its own poll
            log.exception("cannot read the feed of tag=%r", tag)
            documents, state = [], failed(last, f"unreadable feed: {type(error).__name__}")
        only, has_model = orders.settings.crawl.followed_tags_only, orders.model_version > 0
        return Poll(tag, url, state, documents, only, has_model, orders.crawling)

    async def _store(self, poll: Poll) -> None:
        new, state = await self._services.put_poll(poll), poll.state
        self._services.count_fetch("feed", state.error if state.failures else None)
        site = host_of(poll.url)  # the rest may hold a key
        figures = poll.tag, site, len(poll.documents), new, state.error
        log.info("polled tag=%r site=%s entries=%d new=%d error=%r", *figures)


def _is_due(schedule: Schedule, orders: Orders) -> bool:
    if schedule.state is None or schedule.unstored:
        return orders.polling or orders.round > 0
    pause = pause_after(schedule.state, orders.settings.crawl.poll_s)
    on_schedule = orders.polling and monotonic() >= schedule.polled_at + pause
    return on_schedule or orders.round > schedule.round
