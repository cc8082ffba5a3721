"""Suggestions for many documents: stored ones, or those of sources."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import is_web_url
from graffiti_ray.models.suggestion import MODEL_NAMES, Query, Suggestion
from graffiti_ray.store.layout import Store
from graffiti_ray.store.queries import document_query, is_public, is_untagged, stored_query

if TYPE_CHECKING:
    from graffiti_ray.operations.reading import Sources
    from graffiti_ray.operations.tagger import Tagger

BATCH = 2000


class SuggestOptions(Struct, frozen=True):
    k: int | None = None
    model: str | None = None
    known_only: bool = False
    explain: bool = False

    def __post_init__(self) -> None:
        if self.k is not None and (not hasattr(self.k, "__index__") or not 1 <= self.k <= 10**9):
            raise UsageError("The number of tags must be a whole number, from 1 to a billion.")
        if self.model is not None and self.model not in MODEL_NAMES:
            raise UsageError(f"There is no model {self.model!r}: use {', '.join(MODEL_NAMES)}.")


class Asked(NamedTuple):
    query: Query
    path: str | None = None  # if the document is a file


class Suggested(NamedTuple):
    query: Query
    path: str | None
    tags: list[Suggestion]


def stored_documents(
    store: Store, *, untagged: bool, ids: Iterable[int] | None = None
) -> Iterator[Asked]:
    """These, or else all in the collection's order."""
    with store.documents.reading() as view:
        book = view.book()
        records = view.ordered() if ids is None else filter(None, map(view.record, ids))
        wanted = [
            record.id
            for record in records
            if record.state == "live" and (not untagged or is_untagged(record, book))
        ]
    for some in batched(wanted, BATCH, strict=False):
        with store.documents.reading() as view:
            records = filter(None, map(view.live, some))
            batch = [Asked(stored_query(view, record, book), record.path) for record in records]
        yield from batch


def source_documents(
    store: Store, sources: Sources, given: Sequence[str] = (), *, complete: bool = False
) -> Iterator[Asked]:
    """With `complete`, the tags that a document carries count as given."""
    for documents in sources.with_pages():
        with store.documents.reading() as view:
            book, batch = view.book(), []
            for document in documents:
                tags = (*given, *(document.tags if complete else ()))
                public = is_public(document) and not _is_bare_link(document, sources)
                query = document_query(view, document, book, tags, public=public)
                batch.append(Asked(query, document.path))
        yield from batch


def _is_bare_link(document: Document, sources: Sources) -> bool:
    """Nothing says whether a typed URL will be a public bookmark or a private one."""
    return is_web_url(document.url) and all(
        source.origin.kind == "once" for source in sources.sources
    )


def suggest(
    tagger: Tagger, asked: Iterable[Asked], options: SuggestOptions
) -> Iterator[list[Suggested]]:
    """A batch at a time, so that memory stays level and the first results come early."""
    for batch in batched(asked, BATCH, strict=False):
        found = tagger.suggest_batch([each.query for each in batch], **asdict(options))
        yield [Suggested(*each, tags) for each, tags in zip(batch, found, strict=True)]
