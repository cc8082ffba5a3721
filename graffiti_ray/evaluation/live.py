"""The analyzer's predictions against the tags that have turned up since."""

from collections import defaultdict
from collections.abc import Iterator

from graffiti_ray.crawl.addresses import host_of
from graffiti_ray.document import fold_tag
from graffiti_ray.evaluation.metrics import Tally, tally_tags
from graffiti_ray.store.documents import View
from graffiti_ray.store.environment import unpack_id
from graffiti_ray.store.feed_polls import feed_state
from graffiti_ray.store.follows import read_follows
from graffiti_ray.store.layout import Store
from graffiti_ray.store.predictions import CASES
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
    cases = list(_judged(view))
    spellings = count_tags([*tags, *verdicts] for tags, verdicts in cases)
    return {spellings[tag][0]: tally for tag, tally in tally_tags(cases).items()}


def _judged(view: View) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Each document's tags, and the verdicts on those tags that it could have got."""
    book = view.book()
    polled = _polled_tags(view, book)
    for key, case in CASES.items(view):
        record = view.record(unpack_id(key))
        if case.prediction is None or record is None or record.state != "live":
            continue
        labels = book.labels(record)
        verdicts: dict[str, str] = {}
        for tag, verdict in case.prediction.verdicts.items():
            folded = fold_tag(shown := book.shown(tag))
            could_show = case.shows_all or any(folded in polled[site] for site in case.sites)
            if book.is_topic(shown) and (could_show or folded in labels):
                verdicts.setdefault(shown, verdict)
        yield book.topics(record), verdicts


def _polled_tags(view: View, book: TagBook) -> dict[str, set[str]]:
    """By site, the tags whose feeds there have been read."""
    polled: defaultdict[str, set[str]] = defaultdict(set)
    for tag, follow in read_follows(view).items():
        for url in () if follow.plain else follow.feeds:
            if feed_state(view, tag, url).terms:
                polled[host_of(url)].add(fold_tag(book.shown(follow.tag)))
    return polled
