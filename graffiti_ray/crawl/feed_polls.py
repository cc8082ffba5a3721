"""What a poll of a followed feed leaves in the registry."""

import time

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.crawl.pages import queue_link, retry_dead_links, waiting_link
from graffiti_ray.document import Document, Origin, fold_tag
from graffiti_ray.net.url_parts import host_of
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.follows import FEED_STATES, FeedState, Follow, feed_key, read_follows
from graffiti_ray.store.intake import Intake, put_documents
from graffiti_ray.store.predictions import note_listing
from graffiti_ray.store.subtables import Subtable

# For a feed that is stopped or failing: the ID of the first document that has come since.
UNREAD_SINCE = Subtable("unread feed", int)


class Poll(Struct):
    tag: str  # folded
    url: str
    state: FeedState
    documents: list[Document] = []  # with their own categories only
    followed_tags_only: bool = False
    predict: bool = False  # whether there is a model
    crawling: frozenset[str] = frozenset()


def feed_state(view: View, tag: str, url: str) -> FeedState:
    return FEED_STATES.get(view, feed_key(tag, url)) or FeedState()


def feed_faults(view: View, tag: str, follow: Follow) -> list[str]:
    """What went wrong in the last poll of each of its feeds."""
    errors = ((feed_state(view, tag, url).error, url) for url in follow.feeds)
    return [f"{error} ({host_of(url)})" for error, url in errors if error]


def put_poll(edit: Edit, poll: Poll) -> int:
    """The entries and the feed's new state, in one commit. Gives how many documents are new."""
    follows = read_follows(edit)
    _note_unread_feeds(edit, follows, poll)
    follow = follows.get(poll.tag)
    if follow is None or poll.url not in follow.feeds:
        return 0
    own = [] if follow.plain else [follow.tag]
    documents = []
    for document in poll.documents:
        tags = [t for t in document.tags if not poll.followed_tags_only or fold_tag(t) in follows]
        documents.append(replace(document, tags=tags + own))
    site = host_of(poll.url)
    intake = Intake(Origin("feed", site), 0, True, allow_hosts=follow.allow_hosts, tag=poll.tag)
    results = put_documents(edit, intake, documents)
    for entry, (record, outcome) in zip(poll.documents, results, strict=True):
        shows_all = bool(entry.tags) and not poll.followed_tags_only
        note_listing(edit, record.id, site, shows_all, predict=poll.predict and outcome == "added")
        link = waiting_link(edit, record.id)
        if link and link.tag and link.tag not in poll.crawling:
            queue_link(edit, replace(link, tag=poll.tag, allow_hosts=follow.allow_hosts))
    FEED_STATES.put(edit, feed_key(poll.tag, poll.url), poll.state)
    retry_dead_links(edit, poll.tag, time.time())
    return sum(outcome == "added" for _, outcome in results)


def _note_unread_feeds(edit: Edit, follows: dict[str, Follow], poll: Poll) -> None:
    """The live score must know which documents a tag's feed has had no chance to list."""
    next_id = edit.count("records")
    for tag, follow in follows.items():
        for url in follow.feeds:
            key, is_polled = feed_key(tag, url), (tag, url) == (poll.tag, poll.url)
            if is_polled and not poll.state.failures:
                UNREAD_SINCE.delete(edit, key)
            elif (is_polled or tag not in poll.crawling) and UNREAD_SINCE.get(edit, key) is None:
                UNREAD_SINCE.put(edit, key, next_id)
