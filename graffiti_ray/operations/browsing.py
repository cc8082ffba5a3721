"""Finding stored documents again, a page at a time."""

import time
from collections.abc import Callable

from msgspec import Struct

from graffiti_ray.operations.document_index import (
    DocumentIndex,
    Filter,
    Selection,
    heading,
    search_words,
    searchable,
)
from graffiti_ray.operations.feedback import TagState, tag_states
from graffiti_ray.store.layout import Store
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.view import View

PAGE_SIZE = 50
SEARCH_SECONDS = 0.1  # for one page, however big the collection
CHUNK = 10  # documents between two looks at the clock


class Page[Item](Struct):
    """Ask again with `after` until it is null: a page may be empty while the search goes on."""

    items: list[Item]
    after: int | None
    searched: int
    total: int


class ListedDocument(Struct):
    id: int
    name: str  # its URL or path
    heading: str  # its title, or the start of its text
    date: str | None
    labels: list[TagState]
    problem: str | None  # why its page could not be read


def list_documents(
    store: Store,
    index: DocumentIndex,
    wanted: Filter,
    *,
    after: int | None = None,
    in_texts: bool = False,
) -> Page[ListedDocument]:
    """With `in_texts`, the words may be anywhere in a document, which means reading each one."""
    words = search_words(wanted.search) if in_texts else []
    selection = index.select(wanted._replace(search="") if in_texts else wanted, after)
    with store.documents.reading() as view:
        book = index.book(view)

        def matches(record: Record) -> bool:
            document = view.document(record)
            parts = (record.title, record.url or record.path or "", document.text, *document.tags)
            text = searchable("\n".join(parts))
            return all(word in text for word in words)

        def listed(records: list[Record]) -> list[ListedDocument]:
            return [_listed(view, each, book) for each in records if not words or matches(each)]

        return fill_page(view, selection, listed, PAGE_SIZE, SEARCH_SECONDS)


def fill_page[Item](
    view: View,
    selection: Selection,
    find: Callable[[list[Record]], list[Item]],
    size: int,
    seconds: float,
) -> Page[Item]:
    """What `find` makes of the selected documents, until there are enough or time is up."""
    ids, deadline, seen = selection.ids, time.monotonic() + seconds, 0
    items: list[Item] = []
    while seen < len(ids):
        chunk = ids[seen : seen + CHUNK]
        items += find(list(filter(None, map(view.live, chunk))))
        seen += len(chunk)
        if len(items) >= size or time.monotonic() > deadline:
            break
    left = len(ids) - seen
    return Page(items, ids[seen - 1] if left else None, selection.total - left, selection.total)


def _listed(view: View, record: Record, book: TagBook) -> ListedDocument:
    return ListedDocument(
        id=record.id,
        name=record.name,
        heading=heading(view, record),
        date=record.date,
        labels=tag_states(record, book),
        problem=record.page_problem,
    )
