"""The bodies of Graffiti's own API. The OpenAPI description is made from them."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from graffiti_ray.models.suggestion import MODEL_NAMES, Suggestion
from graffiti_ray.operations.feedback import TagState

MAX_BATCH = 1000
MAX_K = 1000
MAX_SUGGESTIONS = 50_000  # in one answer

if TYPE_CHECKING:
    ModelName = str
else:
    ModelName = Literal[tuple(MODEL_NAMES)]
DocumentId = Annotated[int, Meta(ge=0, lt=1 << 32)]
Count = Annotated[int, Meta(ge=1, le=MAX_K)]


class Content(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A document, as `text`, as `html`, or as a `url` alone, which is fetched unless stored.

    With `private` true, it is stored as private. With false, it gets no tag that only private
    documents have. Of a stored one, what the store knows holds.
    """

    url: Annotated[str, Meta(max_length=65536)] | None = None
    title: str = ""
    text: str = ""
    html: str = ""
    private: bool | None = None


class DocumentToTag(Content):
    """A document to tag. `given` holds the tags that it has, which the suggestions complete."""

    given: list[str] = []


class SuggestRequest(DocumentToTag):
    """A document to tag, as `text`, `html` or `url`. Without `k`, the few tags worth seeing."""

    k: Count | None = None
    model: ModelName | None = None
    known_only: bool = False
    explain: bool = False


class BatchRequest(Struct, forbid_unknown_fields=True):
    documents: Annotated[list[DocumentToTag], Meta(max_length=MAX_BATCH)]
    k: Count | None = None
    model: ModelName | None = None
    known_only: bool = False
    explain: bool = False


class SuggestResult(Struct, omit_defaults=True):
    """Tags, best first. With `explain`, `text` is what the mentions' offsets count in."""

    url: str | None
    title: str
    tags: list[Suggestion]
    text: str | None = None
    problem: str | None = None  # why the page could not be read
    notice: str | None = None  # when the model had little to learn from


class BatchResult(Struct):
    results: list[SuggestResult]


class Feedback(Content):
    """Decisions on one document, named by `id`, `url` or content. A new one is stored.

    `clear` takes earlier decisions back.
    """

    id: DocumentId | None = None
    accept: list[str] = []
    reject: list[str] = []
    clear: list[str] = []


class FeedbackBatch(Struct, forbid_unknown_fields=True):
    documents: Annotated[list[Feedback], Meta(max_length=MAX_BATCH)]


class Receipt(Struct):
    """The document's tags now, and the feedback that would undo this one.

    `stored` is false if it was stored only for decisions, and none is left.
    """

    id: int
    tags: list[str]
    labels: list[TagState]
    stored: bool
    undo: Feedback


class Receipts(Struct):
    results: list[Receipt]


class Health(Struct):
    ok: bool
    model: int | None  # the published version
