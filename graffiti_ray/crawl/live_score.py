"""The live score: tags that were predicted for feed entries, against those that they have now.

A feed per tag shows only part of an entry's tags. If `rust` was predicted and the entry lacks it,
that is a mistake only if Graffiti would have seen the tag had it been there. That is so when the
entry listed its own categories, or when the same site's `rust` feed has been read since.
Otherwise the prediction of that tag is left out of the score.
"""

import math
from collections.abc import Iterator

from graffiti_ray.crawl.feed_polls import UNREAD_SINCE, feed_state
from graffiti_ray.document import fold_tag
from graffiti_ray.models.tally import Tally, tally_tags
from graffiti_ray.net.url_parts import host_of
from graffiti_ray.store.documents import View
from graffiti_ray.store.environment import unpack_id
from graffiti_ray.store.follows import feed_key, read_follows
from graffiti_ray.store.layout import Store
from graffiti_ray.store.predictions import PREDICTED
from graffiti_ray.store.tag_book import TagBook, count_tags

ALL_TAGS = "*"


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
    cases = list(_scorable_predictions(view))
    spellings = count_tags([*tags, *verdicts] for tags, verdicts in cases)
    return {spellings[tag][0]: tally for tag, tally in tally_tags(cases).items()}


def _scorable_predictions(view: View) -> Iterator[tuple[list[str], dict[str, str]]]:
    """For each predicted document: its tags, and the verdicts that can be checked against them."""
    book = view.book()
    read_up_to = _how_far_feeds_are_read(view, book)
    for key, entry in PREDICTED.items(view):
        record = view.record(unpack_id(key))
        if entry.prediction is None or record is None or record.state != "live":
            continue
        labels = book.labels(record)
        verdicts: dict[str, str] = {}
        for tag, verdict in entry.prediction.verdicts.items():
            shown = book.shown(tag)
            folded = fold_tag(shown)
            feed_was_read = any(record.id < read_up_to.get((s, folded), 0) for s in entry.sites)
            if book.is_topic(shown) and (folded in labels or entry.shows_all or feed_was_read):
                verdicts.setdefault(shown, verdict)
        yield book.topics(record), verdicts


def _how_far_feeds_are_read(view: View, book: TagBook) -> dict[tuple[str, str], float]:
    """By site and folded tag: documents with a lower ID came before that feed was last read."""
    read_up_to: dict[tuple[str, str], float] = {}
    for tag, follow in read_follows(view).items():
        for url in () if follow.plain else follow.feeds:
            was_ever_read = bool(feed_state(view, tag, url).terms)
            if was_ever_read:
                unread_since = UNREAD_SINCE.get(view, feed_key(tag, url))
                limit = math.inf if unread_since is None else unread_since
                key = host_of(url), fold_tag(book.shown(follow.tag))
                read_up_to[key] = max(read_up_to.get(key, 0), limit)
    return read_up_to
