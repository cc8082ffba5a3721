"""Changing what is followed and what is stopped. A running Master reads it from the store."""

from collections.abc import Iterable, Sequence

from graffiti_ray.crawl.feed_polls import UNREAD_SINCE
from graffiti_ray.crawl.pages import DEAD_LINKS, hand_over, queue_link, waiting_link, waiting_links
from graffiti_ray.document import fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import digest
from graffiti_ray.net.url_parts import host_of
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.follows import (
    FEED_STATES,
    Follow,
    allowed_by_start,
    count_stops,
    feed_key,
    read_follows,
)
from graffiti_ray.store.records import Link
from graffiti_ray.urls import redacted

Follows = dict[str, Follow]


def add_feeds(edit: Edit, feeds: Iterable[tuple[str | None, str, Sequence[str]]]) -> None:
    """Each is a tag or None for a plain feed, a URL, and the private hosts that it may reach."""
    follows = read_follows(edit)
    for tag, url, allow_hosts in feeds:
        name = tag or _plain_name(follows, url)
        follow = follows.setdefault(fold_tag(name), Follow(name, [], plain=tag is None))
        if tag and follow.plain:
            raise UsageError(f"A plain feed is called “{tag}”: unfollow it before the tag.")
        follow.feeds = list(dict.fromkeys([*follow.feeds, url]))
        follow.allow_hosts = tuple(sorted({*follow.allow_hosts, *allow_hosts}))
        follow.stopped = False
    edit.set_value("follows", follows)


def remove_follows(edit: Edit, names: Sequence[str]) -> int:
    """Their documents stay; the pages that only they were waiting for are not fetched."""
    follows = read_follows(edit)
    tags = followed(follows, names)
    for tag in tags:
        for url in follows.pop(tag).feeds:
            FEED_STATES.delete(edit, feed_key(tag, url))
            UNREAD_SINCE.delete(edit, feed_key(tag, url))
        for key, _ in list(DEAD_LINKS.items(edit, digest(tag))):
            DEAD_LINKS.delete(edit, key)
    for link in list(waiting_links(edit)):
        if link.tag in tags and not hand_over(edit, link, follows):
            edit.delete("links", pack_id(link.id))
    _save(edit, follows)
    return len(tags)


def stop_follows(edit: Edit, names: Sequence[str]) -> set[str]:
    """With no names, everything stops: also the links that `add` left in the queue."""
    follows = read_follows(edit)
    tags = followed(follows, names) or set(follows)
    for tag in tags:
        follows[tag].stopped = True
    if not names:
        edit.set_value("paused", True)
        edit.set_value("stops", count_stops(edit) + 1)
    _save(edit, follows)
    return tags


def start_follows(edit: Edit, names: Sequence[str], *, only: bool) -> set[str]:
    """The named ones, or all. With `only`, the others are stopped."""
    follows = read_follows(edit)
    tags = followed(follows, names) or set(follows)
    for tag, follow in follows.items():
        follow.stopped = tag not in tags and (only or follow.stopped)
    if not names:
        edit.set_value("paused", False)
    _save(edit, follows, tags)
    return tags


def retry_links(edit: Edit, names: Sequence[str]) -> int:
    """Queue again the dead and skipped pages that the named feeds listed, or that any did."""
    follows = read_follows(edit)
    named = followed(follows, names)
    by_host = {host_of(url): tag for tag, f in follows.items() if f.plain for url in f.feeds}
    links = []
    for record in edit.records():
        last, url = record.fetch, record.url
        if not (url and last and last.status in ("dead", "skipped") and "feed" in record.readings):
            continue
        # The store does not say which plain feed listed a page; one on its host most likely did.
        listing = [*sorted(record.labels()), by_host.get(host_of(url))]
        tag = next((tag for tag in listing if tag in (named or follows)), None)
        if (tag or not named) and not (edit.text(record.id).page or waiting_link(edit, record.id)):
            allow_hosts = follows[tag].allow_hosts if tag else ()
            links.append(Link(record.id, url, tag, allow_hosts, last.failures))
    for link in links:
        queue_link(edit, link)
    return len(links)


def allow_while_started(edit: Edit, hosts: Iterable[str], *, running: bool) -> None:
    earlier = allowed_by_start(edit) if running else ()
    edit.set_value("allowed by start", sorted({*earlier, *hosts}))


def followed(follows: Follows, names: Sequence[str]) -> set[str]:
    """The keys of what the user named: a tag, a plain feed's name, or a feed's URL."""
    tags = set()
    for name in names:
        found = {fold_tag(name)} & follows.keys()
        found = found or {tag for tag, follow in follows.items() if name.strip() in follow.feeds}
        if not found:
            raise UsageError(
                f"“{redacted(name)}” is not followed: `graffiti status` lists what is."
            )
        tags |= found
    return tags


def _save(edit: Edit, follows: Follows, crawling: set[str] | None = None) -> None:
    edit.set_value("follows", follows)
    crawling = crawling or {tag for tag, follow in follows.items() if not follow.stopped}
    for link in list(waiting_links(edit)) if crawling else ():
        if link.tag and link.tag not in crawling:
            hand_over(edit, link, crawling)


def _plain_name(follows: Follows, url: str) -> str:
    """Only the host, since names are shown and the rest of a URL may be a key."""
    name, number = host_of(url), 1
    while (taken := follows.get(fold_tag(name))) and not (taken.plain and url in taken.feeds):
        number += 1
        name = f"{host_of(url)}~{number}"
    return name
