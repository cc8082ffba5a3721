"""From the store to an export."""

from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from graffiti_ray.document import Document, Origin
from graffiti_ray.errors import UsageError
from graffiti_ray.files import write_atomically
from graffiti_ray.identity import is_web_url
from graffiti_ray.operations.applying import suggester
from graffiti_ray.operations.journaling import journal_lock
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.sources.bookmarks import SHAARLI_NOTE
from graffiti_ray.store.labels import LEARNT
from graffiti_ray.store.layout import Store
from graffiti_ray.store.queries import is_untagged, stored_query
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.view import View
from graffiti_ray.targets.changes import Placed
from graffiti_ray.targets.export_formats import BOOKMARK_SPELLINGS, WRITERS, Entry
from graffiti_ray.targets.journal import Run
from graffiti_ray.targets.planning import BATCH, MOST_TAGS, Planner, Policy
from graffiti_ray.targets.writing import Outcome, Writer

FORMAT_OF_SUFFIX = {".csv": "csv", ".html": "netscape", ".htm": "netscape"}


class Exported(Struct):
    documents: int = 0
    left_out: int = 0  # for want of a web address, in a format that holds only links
    tagged: int = 0  # the links that got suggestions as tags; `apply --undo` takes that back


def export(
    store: Store,
    output: Path | BinaryIO,
    format: str | None = None,
    policy: Policy | None = None,
    *,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Exported:
    """`policy` asks for suggestions. Only writing them as links' tags changes the store."""
    suffix = output.suffix.lower() if isinstance(output, Path) else ""
    format = format or FORMAT_OF_SUFFIX.get(suffix, "jsonl")
    if format not in WRITERS:
        raise UsageError(f"There is no export format {format!r}; use {', '.join(WRITERS)}.")
    exporter = _Exporter(store, format, policy)
    if isinstance(output, Path):
        write_atomically(output, exporter.chunks(str(output), progress, notify))
    else:
        output.writelines(exporter.chunks("stdout", progress, notify))
        output.flush()
    return exporter.result


class _Exporter:
    def __init__(self, store: Store, format: str, policy: Policy | None) -> None:
        self.result = Exported()
        self._store, self._format, self._policy = store, format, policy
        few = format not in BOOKMARK_SPELLINGS and policy and policy.min_score is None
        self._suggest = suggester(store, policy or Policy(), None if few else MOST_TAGS)

    def chunks(self, name: str, progress: Progress, notify: Notify) -> Iterator[bytes]:
        if self._policy:
            self._suggest([])  # with no model, fail before anything is printed
            if self._format in BOOKMARK_SPELLINGS:
                self._write_tags(self._policy, name, progress, notify)
        with self._store.documents.reading() as view:
            yield from WRITERS[self._format](self._entries(view))

    def _write_tags(self, policy: Policy, name: str, progress: Progress, notify: Notify) -> None:
        spell, documents = BOOKMARK_SPELLINGS[self._format], self._store.documents
        run = Run("export", name, Origin("file", f"export:{name}"), settled=True)
        with documents.reading() as view:
            planner = Planner(view, policy, lambda tag, place: spell(tag))
            for record in filter(_is_link, view.records()):
                present = [x for x in record.labels().values() if x.state != "rejected"]
                planner.consider(view, Placed(record, record.key, run.destination.name, present))
        if changes := planner.changes(self._suggest, progress):
            with journal_lock(self._store, notify):
                Writer(documents, None, run, Outcome()).note_exported(changes)
        self.result.tagged = len(changes)

    def _entries(self, view: View) -> Iterator[Entry]:
        everything, book = view.ordered(), view.book()
        links_only = self._format in BOOKMARK_SPELLINGS
        records = list(filter(_is_link, everything)) if links_only else everything
        self.result.documents, self.result.left_out = len(records), len(everything) - len(records)
        if self._format == "netscape":
            records.sort(key=lambda record: Entry(Document(extras=record.extras)).names("folder"))
        for batch in batched(records, BATCH, strict=False):
            entries = [Entry(self._document(view, record, book)) for record in batch]
            if self._policy and not links_only:
                self._add_suggestions(view, book, self._policy, batch, entries)
            yield from entries

    def _add_suggestions(
        self,
        view: View,
        book: TagBook,
        policy: Policy,
        records: Sequence[Record],
        entries: list[Entry],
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
