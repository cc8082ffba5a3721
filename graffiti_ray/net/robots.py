"""robots.txt, as RFC 9309 reads it."""

import time
from collections.abc import Awaitable, Callable
from functools import lru_cache

from protego import Protego
from yarl import URL

from graffiti_ray.net.failure import FetchError
from graffiti_ray.net.sites import RobotsFile, Site

PRODUCT = "Graffiti"
MAX_BYTES = 500 * 1024  # the rest is ignored
KEEP_S = 86400
KEEP_FAULT_S = 3  # long enough that the links waiting for a dead site fail together

_parse = lru_cache(maxsize=512)(Protego.parse)


async def check_allowed(site: Site, url: URL, download: Callable[[URL], Awaitable[bytes]]) -> None:
    """Raises unless the URL may be fetched, and passes any Crawl-delay on to the site."""
    origin = url.origin()
    async with site.reading_robots:
        await site.held()  # its permit brings the files that other workers have read
        file = site.robots.get(str(origin))
        if file is None or file.expires < time.time():
            file = site.robots[str(origin)] = await _read(origin / "robots.txt", download)
    if file.fault:
        raise FetchError(file.fault)
    rules = _parse(file.text)
    site.delay = max(site.delay, rules.crawl_delay(PRODUCT) or 0)
    if not rules.can_fetch(str(url), PRODUCT):
        raise FetchError("forbidden by robots.txt", "skipped")


async def _read(url: URL, download: Callable[[URL], Awaitable[bytes]]) -> RobotsFile:
    try:
        text = (await download(url)).decode("utf-8-sig", "replace")
    except FetchError as error:
        code = error.http_status
        if error.status == "dead" and (not code or code == 429 or code >= 500):
            fault = f"{error.cause} for robots.txt" if code else error.cause
            return RobotsFile("", time.time() + KEEP_FAULT_S, fault)
        text = ""  # there is none, or only redirects that lead nowhere
    return RobotsFile(text, time.time() + KEEP_S)
