"""What the server remembers of the registry between requests."""

import threading
import time
from array import array
from collections.abc import Iterator
from dataclasses import dataclass

from graffiti_ray.document import fold_tag
from graffiti_ray.store.documents import View
from graffiti_ray.store.layout import Store
from graffiti_ray.store.tag_book import TagBook, count_tags
from graffiti_ray.suggesting import is_untagged

REST_FACTOR = 20  # so that a page that polls the status takes a twentieth of a core at most


@dataclass(frozen=True)
class Survey:
    ids: array  # of the live documents, newest first
    untagged: bytes  # a flag for each of them
    tags: dict[str, tuple[str, int]]  # folded -> spelling and number of documents


class Collection:
    def __init__(self, store: Store) -> None:
        self._documents = store.documents
        self._book: tuple[int, bytes | None, TagBook] = (-1, None, TagBook())
        self._surveying = threading.Lock()
        self._survey = Survey(array("I"), b"", {})
        self._surveyed = -1  # the transaction that the survey shows
        self._rest_until = 0.0

    def book(self, view: View) -> TagBook:
        """A vocabulary takes far longer to decode than a document takes to tag."""
        seen, packed, book = self._book
        if seen != view.txn.id():
            latest = view.get("values", b"tag book")
            book = book if latest == packed else view.book()
            self._book = (view.txn.id(), latest, book)
        return book

    def survey(self, *, fresh: bool) -> Survey:
        """Reads every record, so call it from a thread."""
        with self._surveying, self._documents.reading() as view:
            start = time.monotonic()
            if view.txn.id() != self._surveyed and (fresh or start > self._rest_until):
                self._survey, self._surveyed = _take_survey(view, self.book(view)), view.txn.id()
                self._rest_until = start + REST_FACTOR * (time.monotonic() - start)
            return self._survey


def _take_survey(view: View, book: TagBook) -> Survey:
    rows = []

    def tag_lists() -> Iterator[list[str]]:
        for record in view.records():
            topics = book.topics(record)
            untagged = not topics and is_untagged(record, book)
            # Among equal dates, or none, documents keep the order of their source.
            rows.append((record.date or "", -record.position, record.id, untagged))
            yield topics

    unused = {fold_tag(label): (label, 0) for label in book.uris if book.is_topic(label)}
    tags = unused | count_tags(tag_lists())
    rows.sort(reverse=True)
    return Survey(array("I", (row[2] for row in rows)), bytes(row[3] for row in rows), tags)
