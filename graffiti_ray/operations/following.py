"""Following tags and feeds, and ending that."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from graffiti_ray.crawl import following
from graffiti_ray.crawl.templates import feed_url
from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.files import expand_home
from graffiti_ray.identity import is_web_url
from graffiti_ray.net.addresses import Allowance
from graffiti_ray.net.url_parts import host_of
from graffiti_ray.settings.file import Settings
from graffiti_ray.sources.cleaning import distinct_tags
from graffiti_ray.sources.opml import feed_urls
from graffiti_ray.store.layout import Store
from graffiti_ray.store.running import is_started
from graffiti_ray.store.tag_book import count_tags
from graffiti_ray.urls import acts


class FeedToFollow(NamedTuple):
    tag: str | None  # None for a plain feed
    url: str
    allow_hosts: tuple[str, ...]  # the private hosts that it may reach


class FollowResult(Struct, frozen=True):
    tags: int
    feeds: int
    is_polling: bool  # whether a started system takes them up by itself


def find_feeds(
    names: Sequence[str],
    templates: Sequence[str],
    settings: Settings,
    allow_hosts: Sequence[str] = (),
) -> list[FeedToFollow]:
    """Each tag in each template; or, with only one of the two, URLs of feeds and OPML lists.

    Needs no store, so that a mistyped request creates none.
    """
    if names and templates:
        feeds = list(_tag_feeds(names, templates, settings.sources.max_tag_length))
    else:
        feeds = [feed for name in (*names, *templates) for feed in _plain_feeds(name, settings)]
    if not feeds:
        raise UsageError("Nothing to follow: name tags and --feed TEMPLATE, or a feed's URL.")
    feeds = [feed._replace(allow_hosts=(*feed.allow_hosts, *allow_hosts)) for feed in feeds]
    Allowance({host for feed in feeds for host in feed.allow_hosts})  # refuses a mistyped one
    return feeds


def popular_tags(store: Store, count: int) -> list[str]:
    with store.documents.reading() as view:
        book = view.book()
        counted = count_tags(map(book.topics, view.records())).values()
    return [tag for tag, _ in sorted(counted, key=lambda pair: (-pair[1], pair[0]))[:count]]


def follow(store: Store, feeds: Sequence[FeedToFollow]) -> FollowResult:
    with store.documents.editing() as edit:
        following.add_feeds(edit, feeds)
    tags = {feed.tag for feed in feeds if feed.tag}
    return FollowResult(len(tags), len(feeds), is_started(store))


def unfollow(store: Store, names: Sequence[str]) -> int:
    """Tags, or feeds by name or URL. Their documents stay."""
    with store.documents.editing() as edit:
        return following.remove_follows(edit, names)


def _tag_feeds(
    names: Sequence[str], templates: Sequence[str], longest: int
) -> Iterator[FeedToFollow]:
    tags = distinct_tags(name.strip().removesuffix(",") for name in names)
    if not tags or any(len(tag) > longest for tag in tags):
        raise UsageError(f"A tag has 1 to {longest} characters (the setting max_tag_length).")
    if any(map(is_web_url, tags)):
        raise UsageError(
            "With --feed, name only tags; follow plain feeds in a command of their own."
        )
    for template in templates:
        one, other = feed_url(template, "a"), feed_url(template, "b")
        if one == other and len(tags) > 1:
            raise UsageError("Put {tag} in the template, or every tag would get the same entries.")
        typed_host = (host_of(one),) if host_of(one) == host_of(other) else ()
        owners: dict[str, str] = {}
        for tag in tags:
            url = feed_url(template, tag)
            if owners.setdefault(url, tag) != tag:
                raise UsageError(
                    f"“{owners[url]}” and “{tag}” would get the same feed from this preset: follow"
                    " one of them with its own feed's URL."
                )
            yield FeedToFollow(tag, url, typed_host)


def _plain_feeds(name: str, settings: Settings) -> list[FeedToFollow]:
    if not is_web_url(name):
        path = expand_home(name)
        if not path.is_file() and path.suffix.lower() not in (".opml", ".xml"):
            raise UsageError(
                f"“{name}” is no URL or OPML file: give both tags and --feed TEMPLATE."
            )
        listed = feed_urls(path.read_bytes())
    elif (url := feed_url(name, "a")) != feed_url(name, "b"):
        raise UsageError("Name the tags that fill in {tag}, or use --popular N.")
    elif not url.partition("?")[0].lower().endswith(".opml"):
        return [FeedToFollow(None, url, (host_of(url),))]
    else:
        from graffiti_ray.crawl.direct import download

        listed = feed_urls(download(url, settings.fetch))
    # A followed feed is requested as if typed, and nobody typed these.
    if not (feeds := [url for url in listed if host_of(url) and not acts(url)]):
        raise SourceError("That OPML list names no feed.")
    return [FeedToFollow(None, url, ()) for url in feeds]
