"""The analyzer's predictions against the tags that have turned up since."""

import math
from collections.abc import Iterator

from graffiti_ray.crawl.addresses import host_of
from graffiti_ray.crawl.feed_polls import Poll, feed_state
from graffiti_ray.document import fold_tag
from graffiti_ray.models.tally import Tally, tally_tags
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.environment import unpack_id
from graffiti_ray.store.follows import feed_key, read_follows
from graffiti_ray.store.layout import Store
from graffiti_ray.store.predictions import PREDICTED
from graffiti_ray.store.subtables import Subtable
from graffiti_ray.store.tag_book import TagBook, count_tags

ALL_TAGS = "*"
UNREAD = Subtable(
    "unread feed", int
)  # the ID of the first document that came while it was not read


def note_unread_feeds(edit: Edit, poll: Poll) -> None:
    """Call before a poll is stored. A stopped or failing feed cannot show its tag on what comes."""
    next_id = edit.txn.stat(edit.tables["records"])["entries"]
    for tag, follow in read_follows(edit).items():
        for url in follow.feeds:
            key, is_polled = feed_key(tag, url), (tag, url) == (poll.tag, poll.url)
            if is_polled and not poll.state.failures:
                UNREAD.delete(edit, key)
            elif (is_polled or tag not in poll.crawling) and UNREAD.get(edit, key) is None:
                UNREAD.put(edit, key, next_id)


def live_tallies(store: Store) -> dict[str, Tally]:
    with store.documents.reading() as view:
        return tally_predictions(view)


def live_scores(view: View, most: int) -> dict[str, float]:
    """Of the commonest tags, and of all together."""
    tallies = tally_predictions(view)
    commonest = sorted(tallies.items(), key=lambda item: -(item[1].tp + item[1].fn))[:most]
    scored = [*commonest, (ALL_TAGS, sum(tallies.values(), Tally()))]
    return {tag: round(tally.score, 3) for tag, tally in scored if tally.score is not None}


def tally_predictions(view: View) -> dict[str, Tally]:
    """By shown tag; empty until a prediction has counted."""
    cases = list(_judged(view))
    spellings = count_tags([*tags, *verdicts] for tags, verdicts in cases)
    return {spellings[tag][0]: tally for tag, tally in tally_tags(cases).items()}


def _judged(view: View) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Each document's tags, and the verdicts on those tags that it could have got."""
    book = view.book()
    polled = _polled_tags(view, book)
    for key, case in PREDICTED.items(view):
        record = view.record(unpack_id(key))
        if case.prediction is None or record is None or record.state != "live":
            continue
        labels = book.labels(record)
        verdicts: dict[str, str] = {}
        for tag, verdict in case.prediction.verdicts.items():
            folded = fold_tag(shown := book.shown(tag))
            read_up_to = (polled.get((site, folded), 0) for site in case.sites)
            could_show = case.shows_all or record.id < max(read_up_to, default=0)
            if book.is_topic(shown) and (could_show or folded in labels):
                verdicts.setdefault(shown, verdict)
        yield book.topics(record), verdicts


def _polled_tags(view: View, book: TagBook) -> dict[tuple[str, str], float]:
    """By site and tag, the ID before which its feeds there could have listed a document."""
    polled: dict[tuple[str, str], float] = {}
    for tag, follow in read_follows(view).items():
        for url in () if follow.plain else follow.feeds:
            if feed_state(view, tag, url).terms:
                unread = UNREAD.get(view, feed_key(tag, url))
                key = host_of(url), fold_tag(book.shown(follow.tag))
                polled[key] = max(polled.get(key, 0), math.inf if unread is None else unread)
    return polled
