"""Which documents deserve a person's look, found a page at a time."""

from __future__ import annotations

import time
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from graffiti_ray.document import fold_tag
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.store.documents import View
from graffiti_ray.store.queries import is_untagged, stored_query
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.web.messages import HeldTag, QueueItem, QueuePage, QueueRequest
from graffiti_ray.web.replies import Refusal
from graffiti_ray.web.store_cache import Survey

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger

PAGE_SIZE = 20
SEARCH_SECONDS = 0.5  # for one page, however big the collection
SHOWN_TAGS = 6
SHOWN_CHARACTERS = 20_000
BULK_TAGS, BULK_FLOOR = 10, 0.5
# A tag is doubted when the model seldom misses it elsewhere, and gives it no chance here.
WELL_KNOWN, USUALLY_FOUND, UNLIKELY, RANKED_TAGS = 5, 0.7, 0.01, 30
PRIOR_FOUND = 0.6  # of one imagined use, so that a tag that was never held out is not doubted
SURELY_MISSING = 0.9


class QueueSearch:
    """One request's search. Without a tagger, documents come with no suggestions."""

    def __init__(self, view: View, book: TagBook, survey: Survey, tagger: Tagger | None) -> None:
        self._view, self._book, self._survey, self._tagger = view, book, survey, tagger

    def page(self, request: QueueRequest) -> QueuePage:
        ids, flags = self._survey.ids, self._survey.untagged
        try:
            start = 0 if request.after is None else ids.index(request.after) + 1
        except ValueError as error:
            raise Refusal(404, "The queue has changed: start again without `after`.") from error
        untagged = request.kind != "doubtful"
        places = (place for place in range(start, len(ids)) if flags[place] == untagged)
        find = {
            "untagged": self._untagged,
            "doubtful": self._doubtful,
            "confident": self._confident,
        }
        deadline = time.monotonic() + SEARCH_SECONDS
        items: list[QueueItem] = []
        while chunk := list(islice(places, PAGE_SIZE)):
            items += find[request.kind](self._records([ids[place] for place in chunk], untagged))
            start = chunk[-1] + 1
            full = request.kind != "confident" and len(items) >= PAGE_SIZE
            if full or time.monotonic() > deadline:
                break
        after = None if next(places, None) is None else ids[start - 1]
        return QueuePage(items, after, flags.count(untagged, 0, start), flags.count(untagged))

    def _records(self, ids: list[int], untagged: bool) -> list[Record]:
        """Those that are still as the survey saw them."""
        live = (r for r in map(self._view.record, ids) if r and r.state == "live")
        return [record for record in live if is_untagged(record, self._book) == untagged]

    def _untagged(self, records: list[Record]) -> list[QueueItem]:
        queries = self._queries(records)
        answers = self._suggest(queries, SHOWN_TAGS, explain=True)
        return [
            _item(record, query.text, [], tags)
            for record, query, tags in zip(records, queries, answers, strict=True)
        ]

    def _confident(self, records: list[Record]) -> list[QueueItem]:
        answers = self._suggest(self._queries(records), BULK_TAGS)
        sure = ([tag for tag in tags if tag.score >= BULK_FLOOR] for tags in answers)
        return [_item(r, "", [], tags) for r, tags in zip(records, sure, strict=True) if tags]

    def _doubtful(self, records: list[Record]) -> list[QueueItem]:
        queries = self._queries(records)
        answers = self._suggest([replace(query, given=()) for query in queries], RANKED_TAGS)
        items = []
        for record, query, ranked in zip(records, queries, answers, strict=True):
            labels = self._book.labels(record)
            likely = {fold_tag(tag.tag) for tag in ranked if tag.score >= UNLIKELY}
            held = [
                HeldTag(label.tag, label.state == "given" and self._is_doubted(folded, likely))
                for folded, label in labels.items()
                if label.state != "rejected" and self._book.is_topic(label.tag)
            ]
            lacking = [tag for tag in ranked if fold_tag(tag.tag) not in labels]
            if any(tag.doubtful for tag in held) or any(t.score >= SURELY_MISSING for t in lacking):
                count = len(held) + SHOWN_TAGS
                [explained] = self._suggest([replace(query, given=())], count, explain=True)
                tags = [tag for tag in explained if fold_tag(tag.tag) not in labels]
                items.append(_item(record, query.text, held, tags[: SHOWN_TAGS // 2]))
        return items

    def _is_doubted(self, folded: str, likely: set[str]) -> bool:
        # With nothing likely, the model has no opinion on the document.
        if self._tagger is None or not likely or folded in likely:
            return False
        spelling, documents = self._survey.tags.get(folded, ("", 0))
        uses, found = self._tagger.held_out.get(spelling, (0, 0))
        return documents >= WELL_KNOWN and (found + PRIOR_FOUND) / (uses + 1) >= USUALLY_FOUND

    def _queries(self, records: list[Record]) -> list[Query]:
        return [stored_query(self._view, record, self._book) for record in records]

    def _suggest(
        self, queries: list[Query], k: int, explain: bool = False
    ) -> list[list[Suggestion]]:
        if self._tagger is None or not queries:
            return [[] for _ in queries]
        return self._tagger.suggest_batch(queries, k=k, explain=explain)


def _item(record: Record, text: str, held: list[HeldTag], tags: list[Suggestion]) -> QueueItem:
    shown = text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"
    return QueueItem(
        record.id, record.url, record.name, record.title, record.date, shown, held, tags
    )
