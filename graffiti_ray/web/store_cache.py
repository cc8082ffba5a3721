"""What the server remembers of the registry between requests."""

import threading
import time
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec.structs import replace

from graffiti_ray.document import fold_tag
from graffiti_ray.operations.status import Summary, summarise
from graffiti_ray.store.documents import View
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import is_current, read_published
from graffiti_ray.store.queries import is_untagged
from graffiti_ray.store.running import read_status
from graffiti_ray.store.tag_book import TagBook, count_tags

Value = TypeVar("Value")

REST_FACTOR = 20  # so that a page that polls the status takes a small share of a core


class Costly(Generic[Value]):
    """A value that takes a pass over every record. Ask for it from a thread."""

    def __init__(self, compute: Callable[[], Value]) -> None:
        self._compute = compute
        self._lock = threading.Lock()
        self._latest: tuple[object, Value] | None = None
        self._rest_until = 0.0

    def get(self, version: object, *, fresh: bool) -> Value:
        """Unless it must be `fresh`, it lags for a while in proportion to its cost."""
        with self._lock:
            start = time.monotonic()
            due = fresh or start > self._rest_until
            if self._latest is None or (due and self._latest[0] != version):
                self._latest = version, self._compute()
                self._rest_until = start + REST_FACTOR * (time.monotonic() - start)
            return self._latest[1]


@dataclass(frozen=True)
class Survey:
    ids: array  # of the live documents, newest first
    untagged: bytes  # a flag for each of them
    tags: dict[str, tuple[str, int]]  # folded -> spelling and number of documents


class Collection:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._book: tuple[int, bytes | None, TagBook] = (-1, None, TagBook())
        self._survey = Costly(self._take_survey)
        self._summary = Costly(lambda: summarise(store))

    def book(self, view: View) -> TagBook:
        """A vocabulary takes far longer to decode than a document takes to tag."""
        seen, packed, book = self._book
        if seen != view.txn.id():
            latest = view.get("values", b"tag book")
            book = book if latest == packed else view.book()
            self._book = (view.txn.id(), latest, book)
        return book

    def survey(self, *, fresh: bool) -> Survey:
        return self._survey.get(self._last_commit(), fresh=fresh)

    def summary(self) -> Summary:
        """The counts may lag; what it says of the model and the system does not."""
        store = self._store.reloaded()
        system = read_status(store)
        return replace(
            self._summary.get((self._last_commit(), system), fresh=False),
            running=system is not None,
            system=system,
            model=read_published(store),
            model_current=is_current(store),
        )

    def _last_commit(self) -> int:
        with self._store.documents.reading() as view:
            return int(view.txn.id())

    def _take_survey(self) -> Survey:
        with self._store.documents.reading() as view:
            return _survey(view, self.book(view))


def _survey(view: View, book: TagBook) -> Survey:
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
