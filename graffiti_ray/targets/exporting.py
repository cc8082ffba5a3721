"""From the store to an export."""

from collections.abc import Iterator

from graffiti_ray.document import Document
from graffiti_ray.identity import is_web_url
from graffiti_ray.sources.bookmarks import SHAARLI_NOTE
from graffiti_ray.store.documents import View
from graffiti_ray.store.labels import LEARNT
from graffiti_ray.store.layout import Store
from graffiti_ray.store.queries import is_untagged, stored_query
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.targets.export_formats import BOOKMARK_SPELLINGS, WRITERS, Entry
from graffiti_ray.targets.planning import BATCH, MOST_TAGS, Planner, Policy, model_of
from graffiti_ray.targets.writing import note_exported


class Export:
    def __init__(self, store: Store, format: str, policy: Policy | None, destination: str) -> None:
        """`policy` asks for suggestions."""
        self.left_out = self.tagged = 0
        self._store, self._format, self._policy = store, format, policy
        self._destination = destination
        few = format not in BOOKMARK_SPELLINGS and policy and policy.min_score is None
        self._suggest = model_of(store, policy or Policy(), None if few else MOST_TAGS)

    def chunks(self) -> Iterator[bytes]:
        if self._policy:
            self._suggest([])  # with no model, fail before anything is printed
            if self._format in BOOKMARK_SPELLINGS:
                self._write_tags(self._policy)
        with self._store.documents.reading() as view:
            yield from WRITERS[self._format](self._entries(view))

    def _write_tags(self, policy: Policy) -> None:
        spell = BOOKMARK_SPELLINGS[self._format]
        with self._store.documents.reading() as view:
            planner = Planner(view, policy, lambda tag, place: spell(tag))
            for record in filter(_is_link, view.records()):
                present = [x for x in record.labels().values() if x.state != "rejected"]
                planner.consider(view, record, record.key, present)
        if changes := planner.changes(self._suggest, lambda step, share: None):
            note_exported(self._store.documents, changes, self._destination)
        self.tagged = len(changes)

    def _entries(self, view: View) -> Iterator[Entry]:
        everything, book = view.ordered(), view.book()
        links_only = self._format in BOOKMARK_SPELLINGS
        records = list(filter(_is_link, everything)) if links_only else everything
        self.left_out = len(everything) - len(records)
        if self._format == "netscape":
            records.sort(key=lambda record: Entry(Document(extras=record.extras)).names("folder"))
        for start in range(0, len(records), BATCH):
            batch = records[start : start + BATCH]
            entries = [Entry(self._document(view, record, book)) for record in batch]
            if self._policy and not links_only:
                self._add_suggestions(view, book, self._policy, batch, entries)
            yield from entries

    def _add_suggestions(
        self, view: View, book: TagBook, policy: Policy, records: list[Record], entries: list[Entry]
    ) -> None:
        asked = [i for i, r in enumerate(records) if policy.complete or is_untagged(r, book)]
        answers = self._suggest([stored_query(view, records[i], book) for i in asked])
        for index, answer in zip(asked, answers, strict=True):
            entries[index].suggestions = [s for s in answer if s.score >= (policy.min_score or 0)]

    def _document(self, view: View, record: Record, book: TagBook) -> Document:
        """With merges carried out. JSON Lines names a concept by its URI, the others by label."""
        document = view.document(record)
        if book.merges or book.concepts:
            uris = book.uris if self._format == "jsonl" else {}
            states = {uris.get(x.tag, x.tag): x.state for x in book.labels(record).values()}
            document.tags = [tag for tag, state in states.items() if state in LEARNT]
            document.states = {tag: state for tag, state in states.items() if state != "given"}
        return document


def _is_link(record: Record) -> bool:
    return is_web_url(record.url) or bool(SHAARLI_NOTE.match(record.url or ""))
