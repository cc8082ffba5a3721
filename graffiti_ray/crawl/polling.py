"""One poll of one followed feed."""

from msgspec import json
from msgspec.structs import replace

from graffiti_ray.crawl.english import is_english_domain
from graffiti_ray.crawl.feed_pages import FeedReader, entry_keys
from graffiti_ray.document import Document, Problem
from graffiti_ray.identity import digest
from graffiti_ray.net.client import Client
from graffiti_ray.net.failure import FetchError
from graffiti_ray.settings.file import Settings
from graffiti_ray.store.follows import FeedState, Follow

FIRST_BACK_OFF_S = 60
LONGEST_BACK_OFF_S = 6 * 3600
MOST_REMEMBERED = 500  # entries


async def poll_feed(
    client: Client, settings: Settings, follow: Follow, url: str, last: FeedState
) -> tuple[list[Document], FeedState]:
    """The entries that may be new. After a failure, the next poll reads the same pages again."""
    # Under other terms, the same feed gives more entries, more tags or more pages.
    deciding = (
        follow.allow_hosts + settings.fetch.allow_hosts,
        settings.crawl.feed_pages,
        settings.crawl.followed_tags_only,
        settings.fetch.english_only,
        settings.sources,
    )
    terms = digest(json.encode(deciding).decode())
    known = last if last.terms == terms else FeedState()
    validators = {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
    headers = {name: value for name, value in validators.items() if value}
    reader = FeedReader(client, settings.sources, url, follow.allow_hosts)
    documents: list[Document] = []
    problems: list[Problem] = []
    try:
        tag = None if follow.plain else follow.tag
        response, found = await reader.first_page(known.discovered or url, tag, headers)
        if response.status == 304:
            return [], replace(known, failures=0, error=None)
        newest: list[bytes] = []
        async for feed in reader.pages(response, settings.crawl.feed_pages, set(known.newest)):
            newest = newest or entry_keys(feed)[:MOST_REMEMBERED]
            documents += feed.documents
            problems += feed.problems
        etag, modified = (_echoable(response.headers.get(n)) for n in ("ETag", "Last-Modified"))
        error = _describe(problems)
        state = FeedState(terms, found or known.discovered, etag, modified, newest, error=error)
    except FetchError as failure:
        state = failed(last, failure.cause)
    if settings.fetch.english_only:
        documents = [document for document in documents if is_english_domain(document.url or url)]
    return documents, state


def failed(last: FeedState, cause: str) -> FeedState:
    """The feed may have moved, so the next poll starts from the followed page."""
    return FeedState(last.terms, newest=last.newest, failures=last.failures + 1, error=cause)


def pause_after(state: FeedState, poll_s: float) -> float:
    if not state.failures:
        return poll_s
    back_off = min(poll_s, FIRST_BACK_OFF_S) * 2 ** min(state.failures, 30)
    return min(back_off, max(poll_s, LONGEST_BACK_OFF_S))


def _echoable(value: str | None) -> str | None:
    return value if value and value.isascii() and value.isprintable() else None


def _describe(problems: list[Problem]) -> str | None:
    if not problems:
        return None
    where, cause = problems[0].where.strip(", ") or "the feed", problems[0].cause
    return f"{where} {cause}" + (f" (and {len(problems) - 1} more)" if problems[1:] else "")
