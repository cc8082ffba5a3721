"""The calls for looking through a collection, as the review page does."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from graffiti_ray.operations.browsing import ListedDocument, Page, list_documents
from graffiti_ray.operations.document_index import Counts, Filter, State
from graffiti_ray.operations.feedback import live_record
from graffiti_ray.operations.removing import remove_by_id
from graffiti_ray.operations.reviewing import CANDIDATES, QueueKind, Review, ReviewItem
from graffiti_ray.store.published import read_published
from graffiti_ray.store.running import read_status
from graffiti_ray.web.contents import require_content, require_readable
from graffiti_ray.web.endpoints import Endpoint
from graffiti_ray.web.messages import Content, DocumentId
from graffiti_ray.web.service import Service


class Overview(Counts):
    """`model` is the version in service. Declared tags are `suggesting` even without one."""

    model: int | None
    suggesting: bool
    training: bool
    failure: str | None  # why the last training failed


class TagCount(Struct):
    tag: str
    documents: int


class TagList(Struct):
    """Commonest first."""

    tags: list[TagCount]


class QueueRequest(Struct, forbid_unknown_fields=True):
    kind: QueueKind = "untagged"
    after: DocumentId | None = None


class LeastSureRequest(Struct, forbid_unknown_fields=True):
    seen: set[DocumentId] = set()


class DocumentsRequest(Struct, forbid_unknown_fields=True):
    search: Annotated[str, Meta(max_length=200)] = ""
    tag: str = ""
    state: State | None = None
    in_texts: bool = False
    after: DocumentId | None = None


class ReviewRequest(Content):
    """A document by `id` or content. With a `selection`, the suggestions are for that passage."""

    id: DocumentId | None = None
    selection: str = ""


class ReviewResult(Struct, omit_defaults=True):
    """`page` is the whole text of a document that is not stored."""

    item: ReviewItem
    page: str | None = None
    notice: str | None = None


class Removal(Struct, forbid_unknown_fields=True):
    id: DocumentId


async def overview(service: Service) -> Overview:
    """The documents in each state, and whether there is a model. Quick on any store."""
    tagger = await service.model.tagger_if_any()
    counts = await service.read(service.index.counts)
    published, system = read_published(service.store), read_status(service.store)
    last = service.commands.latest.get("train")
    return Overview(
        **asdict(counts),
        model=published.version if tagger and published else None,
        suggesting=tagger is not None,
        training=bool((last and last.state == "running") or (system and system.training)),
        failure=last.message if last and last.state == "failed" else None,
    )


async def tags(service: Service) -> TagList:
    """Every tag, with its number of documents."""
    counts = await service.read(service.index.tags)
    ranked = sorted(counts.values(), key=lambda counted: (-counted[1], counted[0]))
    return TagList([TagCount(*counted) for counted in ranked])


async def queue(service: Service, request: QueueRequest) -> Page[ReviewItem]:
    """A page of documents to review, newest first.

    `untagged` ones, those with tags that Graffiti has `written` unreviewed, `doubtful` ones that
    are probably mis-tagged, or the untagged ones that have `confident` suggestions.
    """
    tagger = await service.model.tagger_if_any()

    def search() -> Page[ReviewItem]:
        selection = service.index.select(Filter(CANDIDATES[request.kind]), request.after)
        with service.store.documents.reading() as view:
            return Review(view, service.index, tagger).queue(request.kind, selection)

    return await service.read(search)


async def least_sure(service: Service, request: LeastSureRequest) -> Page[ReviewItem]:
    """The next untagged documents that the model knows least about, and that were not `seen`."""
    tagger = await service.model.tagger_if_any()

    def search() -> Page[ReviewItem]:
        untagged = service.index.select(Filter("untagged"))
        with service.store.documents.reading() as view:
            return Review(view, service.index, tagger).least_sure(untagged, request.seen)

    return await service.read(search)


async def documents(service: Service, request: DocumentsRequest) -> Page[ListedDocument]:
    """A page of all documents, newest first.

    Each word of `search` must be in its title, address or tags, or with `in_texts` anywhere.
    """
    wanted = Filter(request.state, request.tag, request.search)
    return await service.read(
        lambda: list_documents(
            service.store, service.index, wanted, after=request.after, in_texts=request.in_texts
        )
    )


async def review(service: Service, request: ReviewRequest) -> ReviewResult:
    """One document with its tags, the decisions on it and explained suggestions. Stores nothing."""
    tagger = await service.model.tagger_if_any()
    notice = tagger.notice if tagger else None
    if request.id is None:
        require_content(request)
        [read] = await service.contents.read([request], typed=True)

    def look() -> ReviewResult:
        with service.store.documents.reading() as view:
            review = Review(view, service.index, tagger)
            if request.id is not None:
                return ReviewResult(review.stored(live_record(view, request.id), request.selection))
            item = review.described(read.document, request.selection)
        if item.id is not None:
            return ReviewResult(item, notice=notice)
        require_readable(read)
        return ReviewResult(replace(item, problem=read.problem), read.document.text, notice)

    return await service.read(look)


async def remove(service: Service, request: Removal) -> Removal:
    """Take a document out of the store, as `graffiti remove` does."""
    await service.write(lambda: remove_by_id(service.store, request.id))
    return request


ENDPOINTS = [
    Endpoint("GET", "/api/overview", overview),
    Endpoint("GET", "/api/tags", tags),
    Endpoint("GET", "/api/queue", queue),
    Endpoint("POST", "/api/least-sure", least_sure),
    Endpoint("GET", "/api/documents", documents),
    Endpoint("POST", "/api/review", review),
    Endpoint("POST", "/api/remove", remove),
]
