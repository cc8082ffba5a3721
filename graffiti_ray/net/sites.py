"""Politeness within one process: a site's connections, its delay and its pauses."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from time import monotonic

from msgspec import Struct

from graffiti_ray.net.failure import FetchError
from graffiti_ray.settings.crawl import FetchSettings

IDLE_SITES = 500  # remembered, for their robots.txt


class RobotsFile(Struct, frozen=True):
    text: str
    expires: float  # by the wall clock, since it travels between hosts
    fault: str = ""  # why it could not be read, which forbids the whole site


class Site:
    """One host name. Requests start only while this process holds its permit."""

    def __init__(self, settings: FetchSettings, connections: asyncio.Semaphore) -> None:
        self._settings = settings
        self._connections = connections  # of the whole process
        self.visitors = 0  # fetches that are under way or waiting
        self.active = 0  # requests in flight
        self.started = 0  # requests ever
        self.robots: dict[str, RobotsFile] = {}  # by origin
        self.reading_robots = asyncio.Lock()
        self.delay = settings.site_delay_s
        self._held_until = 0.0
        self._ended_at = self._paused_until = -math.inf
        self._refused_since: float | None = None
        self._line = asyncio.Lock()
        self._changed = asyncio.Event()

    def hold_until(self, moment: float) -> None:
        self._held_until = moment
        self._changed.set()

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    def note_refusal(self, seconds: float) -> None:
        """Pauses with no good answer between them add up, or such a site would never end."""
        now = monotonic()
        long_ago = now > self._paused_until + self._settings.max_wait_s
        if self._refused_since is None or long_ago:
            self._refused_since = now
        self.pause(seconds)

    def note_answer(self) -> None:
        self._refused_since = None

    def wait_s(self) -> float:
        """Until the next request may start."""
        now = monotonic()
        after_delay = (now if self.active else self._ended_at) + self.delay
        return max(0, self._paused_until - now, after_delay - now)

    async def held(self) -> None:
        while monotonic() >= self._held_until:
            await self._next_change()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Around one request."""
        async with self._line:
            while True:
                await self._until_open()
                await self._connections.acquire()
                if self._is_open():
                    break
                self._connections.release()
        self.active += 1
        self.started += 1
        try:
            yield
        finally:
            self.active -= 1
            self._ended_at = monotonic()
            self._connections.release()
            self._changed.set()

    def _is_open(self) -> bool:
        most = 1 if self.delay else self._settings.site_connections
        return self.active < most and monotonic() < self._held_until and not self.wait_s()

    async def _until_open(self) -> None:
        while not self._is_open():
            wait = self.wait_s()
            waited = monotonic() - self._refused_since if self._refused_since else 0
            if wait and wait + waited > self._settings.max_wait_s:
                raise FetchError("the site asks for a long pause (the setting max_wait_s)")
            with suppress(TimeoutError):
                async with asyncio.timeout(wait or None):
                    await self._next_change()

    async def _next_change(self) -> None:
        self._changed.clear()
        await self._changed.wait()


class Sites:
    """When `shared` with other workers, a PermitHolder says which ones this process holds."""

    def __init__(self, settings: FetchSettings, *, shared: bool = False) -> None:
        self._settings = settings
        self._shared = shared
        self._connections = asyncio.Semaphore(settings.connections)
        self._idle: dict[str, Site] = {}
        self.visited: dict[str, Site] = {}
        self.changed = asyncio.Event()  # set when `visited` gains or loses a site

    @contextmanager
    def visit(self, host: str) -> Iterator[Site]:
        if host not in self.visited:
            self.visited[host] = self._idle.pop(host) if host in self._idle else self._new_site()
            self.changed.set()
        site = self.visited[host]
        site.visitors += 1
        try:
            yield site
        finally:
            site.visitors -= 1
            if not site.visitors:
                self._idle[host] = self.visited.pop(host)
                self.changed.set()
                self._forget_oldest()

    def _new_site(self) -> Site:
        site = Site(self._settings, self._connections)
        site.hold_until(0 if self._shared else math.inf)
        return site

    def _forget_oldest(self) -> None:
        if len(self._idle) > IDLE_SITES:
            host = next(iter(self._idle))
            if (site := self._idle.pop(host)).wait_s():
                self._idle[host] = site
