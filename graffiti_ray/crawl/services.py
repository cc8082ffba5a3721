"""What a worker's crawl needs from the rest of the system."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import Protocol

from graffiti_ray.crawl.feed_polls import Poll
from graffiti_ray.crawl.link_queue import Job, Share
from graffiti_ray.crawl.permits import Answer, Claim
from graffiti_ray.crawl.registry import FetchedPage
from graffiti_ray.store.follows import FeedState


class Services(Protocol):
    """Each call waits for an actor that is restarting. The first three are a CrawlRegistry's."""

    before_poll: Callable[[str, str], Awaitable[tuple[FeedState, tuple[str, ...]]]]
    put_poll: Callable[[Poll], Awaitable[int]]
    exchange_links: Callable[
        [Sequence[FetchedPage], Share, Mapping[str, Collection[int]]], Awaitable[list[Job]]
    ]

    async def permits(self, claim: Claim) -> Answer: ...

    def count_fetch(self, kind: str, cause: str | None) -> None:
        """`kind` is "page" or "feed"; `cause` is None if it went well."""
