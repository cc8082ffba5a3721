"""Documents as a person reviews them, and the queues of those that deserve a look."""

from collections.abc import Container
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.operations.browsing import Page, fill_page
from graffiti_ray.operations.document_index import DocumentIndex, Selection, State
from graffiti_ray.operations.feedback import TagState, tag_states
from graffiti_ray.store.queries import document_query, rejected_tags, stored_query
from graffiti_ray.store.records import Record
from graffiti_ray.store.view import View
from graffiti_ray.urls import has_secret, redacted

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger

QueueKind = Literal["untagged", "written", "doubtful", "confident"]
CANDIDATES: dict[QueueKind, State] = {
    "untagged": "untagged",
    "written": "written",
    "doubtful": "tagged",
    "confident": "untagged",
}
PAGE_SIZE, BULK_PAGE_SIZE = 20, 2_000
SEARCH_SECONDS = 0.5  # for one page, however big the collection
COMPARED, BETWEEN_COMPARISONS = 300, 10  # documents, for the least sure first
SHOWN_TAGS = 6
SHOWN_CHARACTERS = 20_000
BULK_TAGS, BULK_FLOOR = 10, 0.5
# A tag is doubted when the model mostly finds it elsewhere, and gives it no chance here.
WELL_KNOWN, USUALLY_FOUND, UNLIKELY, RANKED_TAGS = 5, 0.5, 0.01, 30
PRIOR_FOUND = 0.4  # of one imagined use, so that a tag that was never held out is not doubted
SURELY_MISSING = 0.9


class HeldTag(Struct):
    """A tag that a document has. `doubtful` when the model does not expect it there."""

    tag: str
    doubtful: bool = False


class ReviewItem(Struct):
    """A document with its `labels`, and the `tags` suggested for it. `id` is null unless stored."""

    id: int | None
    url: str | None
    name: str
    title: str
    date: str | None
    text: str
    tags: list[Suggestion]
    held: list[HeldTag] = []
    labels: list[TagState] = []
    problem: str | None = None  # why its page could not be read


class Review:
    """Lasts as long as its view. Without a tagger, documents come with no suggestions."""

    def __init__(self, view: View, index: DocumentIndex, tagger: Tagger | None) -> None:
        self._view, self._book, self._index, self._tagger = view, index.book(view), index, tagger

    def queue(self, kind: QueueKind, selection: Selection) -> Page[ReviewItem]:
        """`selection` holds the kind's CANDIDATES."""
        find = {"doubtful": self._doubtful, "confident": self._confident}.get(kind, self._items)
        size = BULK_PAGE_SIZE if kind == "confident" else PAGE_SIZE
        return fill_page(self._view, selection, find, size, SEARCH_SECONDS)

    def least_sure(self, untagged: Selection, seen: Container[int]) -> Page[ReviewItem]:
        """Of the newest documents not yet `seen`, those whose best suggestion is weakest."""
        ids = [id for id in untagged.ids if id not in seen]
        window = Selection(ids[:COMPARED], COMPARED)
        scored = fill_page(self._view, window, self._best_scores, COMPARED, SEARCH_SECONDS).items
        scored.sort(key=lambda pair: pair[0])
        items = self._items([record for _, record in scored[:BETWEEN_COMPARISONS]])
        left = len(ids) - len(items)
        after = items[-1].id if left and items else None
        return Page(items, after, untagged.total - left, untagged.total)

    def _best_scores(self, records: list[Record]) -> list[tuple[float, Record]]:
        queries = [stored_query(self._view, record, self._book) for record in records]
        best = (tags[0].score if tags else 0 for tags in self._suggest(queries, 1, known_only=True))
        return list(zip(best, records, strict=True))

    def stored(self, record: Record, passage: str = "") -> ReviewItem:
        """With a `passage`, the suggestions are for that in place of the document's text."""
        [item] = self._items([record], passage)
        return item

    def described(self, document: Document, passage: str = "") -> ReviewItem:
        """As it is stored, if it is."""
        record = self._view.twin(document)
        if record and record.state == "live":
            has_page = bool(self._view.text(record.id).page)
            return self.stored(record, passage or ("" if has_page else document.text))
        # As feedback would store it.
        public = not (document.private or has_secret(document.url))
        query = document_query(self._view, document, self._book, public=public)
        query = replace(query, text=passage or query.text)
        [tags] = self._suggest([query], SHOWN_TAGS, explain=True)
        url = document.url and redacted(document.url)
        return ReviewItem(None, url, url or "", document.title, None, _cut(query.text), tags)

    def _items(self, records: list[Record], passage: str = "") -> list[ReviewItem]:
        queries = [stored_query(self._view, record, self._book) for record in records]
        rankings = self._rankings([query for query in queries if query.given])
        doubts, asked = [], []
        for record, query in zip(records, queries, strict=True):
            doubted = self._doubted(record, rankings.pop(0)) if query.given else []
            doubts.append(doubted)
            # A tag that Graffiti wrote is up for review, so it gets its score and evidence.
            rejected = [*rejected_tags(record, self._book), *doubted]
            given = [tag for tag in query.given if tag not in doubted]
            asked.append(replace(query, text=passage or query.text, given=given, rejected=rejected))
        answers = self._suggest(asked, SHOWN_TAGS, explain=True)
        return [
            self._item(record, query.text, tags, doubted)
            for record, query, tags, doubted in zip(records, asked, answers, doubts, strict=True)
        ]

    def _confident(self, records: list[Record]) -> list[ReviewItem]:
        queries = [stored_query(self._view, record, self._book) for record in records]
        answers = self._suggest(queries, BULK_TAGS)
        sure = ([tag for tag in tags if tag.score >= BULK_FLOOR] for tags in answers)
        return [self._item(r, "", tags, []) for r, tags in zip(records, sure, strict=True) if tags]

    def _doubtful(self, records: list[Record]) -> list[ReviewItem]:
        queries = [stored_query(self._view, record, self._book) for record in records]
        suspects = []
        for record, ranked in zip(records, self._rankings(queries), strict=True):
            labels = self._book.labels(record)
            lacks = any(t.score >= SURELY_MISSING and fold_tag(t.tag) not in labels for t in ranked)
            if lacks or self._doubted(record, ranked):
                suspects.append(record)
        return self._items(suspects)

    def _rankings(self, queries: list[Query]) -> list[list[Suggestion]]:
        """What the model would say if it did not know the documents' tags."""
        return self._suggest([replace(query, given=()) for query in queries], RANKED_TAGS)

    def _doubted(self, record: Record, ranked: list[Suggestion]) -> list[str]:
        likely = {fold_tag(tag.tag) for tag in ranked if tag.score >= UNLIKELY}
        if not likely:  # the model has no opinion on the document
            return []
        return [
            label.tag
            for folded, label in self._book.labels(record).items()
            if label.state == "given" and folded not in likely and self._is_usually_found(folded)
        ]

    def _is_usually_found(self, folded: str) -> bool:
        assert self._tagger is not None
        spelling, documents = self._tag_counts.get(folded, ("", 0))
        uses, found = self._tagger.held_out.get(spelling, (0, 0))
        return documents >= WELL_KNOWN and (found + PRIOR_FOUND) / (uses + 1) >= USUALLY_FOUND

    @cached_property
    def _tag_counts(self) -> dict[str, tuple[str, int]]:
        return self._index.tags()

    def _suggest(self, queries: list[Query], k: int, **options: bool) -> list[list[Suggestion]]:
        if self._tagger is None or not queries:
            return [[] for _ in queries]
        return self._tagger.suggest_batch(queries, k=k, model=None, **options)

    def _item(
        self, record: Record, text: str, tags: list[Suggestion], doubted: list[str]
    ) -> ReviewItem:
        labels = tag_states(record, self._book)
        return ReviewItem(
            id=record.id,
            url=record.url and redacted(record.url),
            name=record.name,
            title=record.title,
            date=record.date,
            text=_cut(text),
            tags=tags,
            held=[HeldTag(e.tag, e.tag in doubted) for e in labels if e.state != "rejected"],
            labels=labels,
            problem=record.page_problem,
        )


def _cut(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"
