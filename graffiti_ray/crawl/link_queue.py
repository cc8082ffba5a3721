"""Dealing the links that wait to be fetched to the workers."""

import time
import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import islice

from msgspec import Struct

from graffiti_ray.crawl.pages import decode_link, waiting_link
from graffiti_ray.net.url_parts import host_of, page_of
from graffiti_ray.store.documents import View
from graffiti_ray.store.follows import allowed_by_start
from graffiti_ray.store.records import Link

# A worker holds a little of many sites, so that a slow one cannot fill its hands.
PAGES_PER_SITE = 32
MOST_SITES = 256
SCAN_SHARE = 0.1  # of the registry's time, at most, goes to reading the queue


class Share(Struct, frozen=True):
    """The links that are one worker's to fetch.

    They are dealt by site, which keeps no state to lose and lets connections be used again.
    """

    worker: int
    workers: int
    crawling: frozenset[str]
    fetching: bool

    def wants(self, link: Link) -> bool:
        return link.tag in self.crawling if link.tag else self.fetching

    def has_site(self, host: str) -> bool:
        return zlib.crc32(host.encode(errors="replace")) % self.workers == self.worker


class Job(Struct, frozen=True):
    """One page, and the links to it, which differ in their fragments."""

    host: str
    url: str
    allow_hosts: tuple[str, ...]
    links: list[Link]


class LinkQueue:
    """An index by site of the table of links, which commands also write to."""

    def __init__(self) -> None:
        self._decoded: dict[bytes, tuple[Link, str, str]] = {}
        self._sites: dict[str, dict[tuple[str, tuple[str, ...]], list[int]]] = {}
        self._scanned: tuple[int, frozenset[str], bool] | None = None
        self._next_scan = 0.0

    def deal(self, view: View, share: Share, held: Mapping[str, Collection[int]]) -> list[Job]:
        """More for a worker that holds the links with these IDs, by site."""
        self._scan(view, share)
        jobs: list[Job] = []
        free_sites = MOST_SITES - len(held)
        for host in list(filter(share.has_site, self._sites)):
            if host in held or free_sites > 0:
                more = self._deal_site(view, share, host, held.get(host, ()))
                free_sites -= bool(more) and host not in held
                jobs += more
        return jobs

    def _deal_site(self, view: View, share: Share, host: str, held: Collection[int]) -> list[Job]:
        pages = self._sites[host]
        jobs: list[Job] = []
        free = (item for item in pages.items() if not any(id in held for id in item[1]))
        for (url, allow_hosts), ids in list(islice(free, max(0, 2 * PAGES_PER_SITE - len(held)))):
            waiting = (waiting_link(view, id) for id in ids)
            links = [link for link in waiting if link and link.allow_hosts == allow_hosts]
            if not (links := list(filter(share.wants, links))):
                del pages[url, allow_hosts]
            elif len(held) + len(jobs) < PAGES_PER_SITE:
                also = allowed_by_start(view) if links[0].tag else ()
                jobs.append(Job(host, url, allow_hosts + also, links))
        if not pages:
            del self._sites[host]
        return jobs

    def _scan(self, view: View, share: Share) -> None:
        state, began = (view.txn.id(), share.crawling, share.fetching), time.monotonic()
        if state == self._scanned or began < self._next_scan:
            return
        known, self._decoded, self._sites = self._decoded, {}, {}
        for _, packed in view.items("links"):
            link, host, url = self._decoded[packed] = known.get(packed) or _decode(packed)
            if share.wants(link):
                pages = self._sites.get(host) or self._sites.setdefault(host, defaultdict(list))
                pages[url, link.allow_hosts].append(link.id)
        self._scanned = state
        self._next_scan = began + (time.monotonic() - began) / SCAN_SHARE


def _decode(packed: bytes) -> tuple[Link, str, str]:
    link = decode_link(packed)
    return link, host_of(link.url), page_of(link.url)
