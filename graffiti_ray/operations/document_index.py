"""A store's documents in memory, to list, search and count them without reading each record."""

import re
import threading
import unicodedata
from bisect import bisect_left, insort
from collections import Counter
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from graffiti_ray.document import fold_tag, title_or_opening
from graffiti_ray.operations.feedback import UnknownDocumentError
from graffiti_ray.store.corrections import decisions
from graffiti_ray.store.latest_book import LatestBook
from graffiti_ray.store.layout import Store
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook, count_tags
from graffiti_ray.store.view import View

# "tagged": by a person. "written": by Graffiti, and not reviewed. "dead": its link is.
State = Literal["untagged", "tagged", "decided", "written", "dead"]
EXCERPT_CHARACTERS = 120
ACCENT = re.compile("[\u0300-\u036f]")
REBUILD_CHANGES = 5_000  # past this many, sorting once beats inserting each
by_age = attrgetter("age")


class Filter(NamedTuple):
    state: State | None = None
    tag: str = ""
    search: str = ""  # words that its title, address or tags must all hold


class Selection(NamedTuple):
    ids: list[int]  # newest first, from the cursor on
    total: int  # with those before the cursor


class Counts(Struct):
    documents: int
    states: dict[State, int]
    tags: int  # in use, or waiting for their first document
    changes: int  # rises whenever a document changes


class IndexEntry(Struct, gc=False):
    id: int
    age: tuple[str, int, int]
    states: tuple[State, ...]
    topics: tuple[str, ...]  # that it teaches
    tags: tuple[str, ...]  # folded, with those that Graffiti wrote
    words: str


class DocumentIndex:
    """Each call first takes in the store's changes. Safe to share between threads."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._change_count = 0
        self._books = LatestBook()
        self._book: TagBook | None = None  # by which the entries were made
        self._tags: dict[str, tuple[str, int]] | None = None
        self._entries: dict[int, IndexEntry] = {}
        self._oldest_first: list[IndexEntry] = []
        self._gone: dict[int, IndexEntry] = {}  # a cursor may still name one
        self._states: Counter[State] = Counter()
        self._topics: Counter[str] = Counter()

    def book(self, view: View) -> TagBook:
        return self._books.of(view)

    def select(self, wanted: Filter, after: int | None = None) -> Selection:
        with self._lock:
            book, entries = self._update(), self._oldest_first
            if wanted.state:
                entries = [entry for entry in entries if wanted.state in entry.states]
            if tag := fold_tag(book.shown(wanted.tag)):
                entries = [entry for entry in entries if tag in entry.tags]
            for word in search_words(wanted.search):
                entries = [entry for entry in entries if word in entry.words]
            end = None if after is None else bisect_left(entries, self._age(after), key=by_age)
            return Selection([entry.id for entry in reversed(entries[:end])], len(entries))

    def tags(self) -> dict[str, tuple[str, int]]:
        """For each folded tag, its commonest spelling and its number of documents."""
        with self._lock:
            book = self._update()
            if self._tags is None:
                named = [topic.tag for topic in book.declared_topics()]
                named += filter(book.is_topic, book.uris)
                unused = {fold_tag(tag): (tag, 0) for tag in named}
                self._tags = unused | count_tags([self._topics.elements()])
            return self._tags

    def counts(self) -> Counts:
        tags = len(self.tags())
        with self._lock:
            states = {state: self._states[state] for state in get_args(State)}
            return Counts(len(self._entries), states, tags, self._change_count)

    def _age(self, id: int) -> tuple[str, int, int]:
        entry = self._entries.get(id) or self._gone.get(id)
        if entry is None:
            raise UnknownDocumentError("The list has changed: start again without `after`.")
        return entry.age

    def _update(self) -> TagBook:
        with self._store.documents.reading() as view:
            book = self.book(view)
            changed = view.changed_since(self._change_count) if book is self._book else None
            if changed is None or len(changed) > REBUILD_CHANGES:
                self._rebuild(view, book)
            else:
                for id in changed:
                    self._replace(id, view, book)
            if changed != []:
                self._tags = None
            self._book, self._change_count = book, view.change_count()
        return book

    def _rebuild(self, view: View, book: TagBook) -> None:
        entries = {record.id: _entry(view, record, book) for record in view.records()}
        self._gone |= {id: entry for id, entry in self._entries.items() if id not in entries}
        self._entries, self._oldest_first = entries, sorted(entries.values(), key=by_age)
        self._states = Counter(state for entry in entries.values() for state in entry.states)
        self._topics = Counter(tag for entry in entries.values() for tag in entry.topics)

    def _replace(self, id: int, view: View, book: TagBook) -> None:
        if old := self._entries.pop(id, None):
            del self._oldest_first[bisect_left(self._oldest_first, old.age, key=by_age)]
            self._states.subtract(old.states)
            self._topics.subtract(old.topics)
            for tag in old.topics:
                if not self._topics[tag]:
                    self._topics.pop(tag, None)
        if record := view.live(id):
            new = self._entries[id] = _entry(view, record, book)
            insort(self._oldest_first, new, key=by_age)
            self._states.update(new.states)
            self._topics.update(new.topics)
        elif old:
            self._gone[id] = old


def searchable(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def search_words(search: str) -> list[str]:
    """Longest first, since that one leaves the fewest documents for the others."""
    return sorted(set(searchable(search).split()), key=len, reverse=True)


def heading(view: View, record: Record) -> str:
    text = "" if record.title else view.text(record.id).joined
    return title_or_opening(record.title, text, EXCERPT_CHARACTERS)


def _entry(view: View, record: Record, book: TagBook) -> IndexEntry:
    held = {
        folded: label
        for folded, label in book.labels(record).items()
        if label.state != "rejected" and book.is_topic(label.tag)
    }
    topics = tuple([label.tag for label in held.values() if label.state != "written"])
    states: tuple[State, ...] = ("tagged",) if topics else () if held else ("untagged",)
    if len(topics) < len(held):
        states += ("written",)
    if decisions(record, book):
        states += ("decided",)
    if record.fetch and record.fetch.status == "dead":
        states += ("dead",)
    words = "\n".join([heading(view, record), record.url or record.path or "", *held])
    # Among equal dates, or none, documents keep the order of their source.
    age = record.date or "", -record.position, record.id
    return IndexEntry(record.id, age, states, topics, tuple(held), searchable(words))
