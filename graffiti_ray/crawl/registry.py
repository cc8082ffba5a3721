"""The registry's side of crawling: what workers ask of it. Every call is safe to repeat."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from graffiti_ray.crawl.feed_polls import Poll, feed_state, put_poll
from graffiti_ray.crawl.link_queue import Job, LinkQueue, Share
from graffiti_ray.crawl.pages import put_page
from graffiti_ray.store.documents import DocumentStore
from graffiti_ray.store.follows import FeedState, allowed_by_start
from graffiti_ray.store.records import Fetch, Link


class FetchedPage(Struct, frozen=True):
    links: list[Link]
    fetch: Fetch
    title: str = ""
    text: str = ""


class CrawlRegistry:
    def __init__(self, documents: DocumentStore) -> None:
        self._documents = documents
        self._links = LinkQueue()

    def before_poll(self, tag: str, url: str) -> tuple[FeedState, tuple[str, ...]]:
        """The feed's state, and the hosts that `start` allowed."""
        with self._documents.reading() as view:
            return feed_state(view, tag, url), allowed_by_start(view)

    def put_poll(self, poll: Poll) -> int:
        with self._documents.editing() as edit:
            return put_poll(edit, poll)

    def exchange_links(
        self, results: Sequence[FetchedPage], share: Share, held: Mapping[str, Collection[int]]
    ) -> list[Job]:
        """Store a worker's results, and deal it more. A link waits until its result is in."""
        if results:
            with self._documents.editing() as edit:
                for result in results:
                    for link in result.links:
                        put_page(edit, link, result.fetch, result.title, result.text)
        with self._documents.reading() as view:
            return self._links.deal(view, share, held)
