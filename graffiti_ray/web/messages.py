"""The bodies of Graffiti's own API. The OpenAPI description is made from them."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from graffiti_ray.models.suggestion import MODEL_NAMES, Suggestion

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
    """A document, as `text`, as `html`, or as a `url` alone, which is fetched unless stored."""

    url: Annotated[str, Meta(max_length=65536)] | None = None
    title: str = ""
    text: str = ""
    html: str = ""


class Question(Content):
    """A document to tag. `given` holds the tags that it has, which the suggestions complete."""

    given: list[str] = []


class SuggestRequest(Question):
    """A document to tag, as `text`, `html` or `url`. Without `k`, the few tags worth seeing."""

    k: Count | None = None
    model: ModelName | None = None
    known_only: bool = False
    explain: bool = False


class BatchRequest(Struct, forbid_unknown_fields=True):
    documents: Annotated[list[Question], Meta(max_length=MAX_BATCH)]
    k: Count | None = None
    model: ModelName | None = None
    known_only: bool = False
    explain: bool = False


class Result(Struct, omit_defaults=True):
    """Tags, best first. With `explain`, `text` is what the mentions' offsets count in."""

    url: str | None
    title: str
    tags: list[Suggestion]
    text: str | None = None
    problem: str | None = None  # why the page could not be read
    notice: str | None = None  # when the model had little to learn from


class BatchResult(Struct):
    results: list[Result]


class Feedback(Content):
    """Decisions on one document, named by `id`, `url` or content. A new one is stored.

    `clear` takes earlier decisions back.
    """

    id: DocumentId | None = None
    private: bool = False
    accept: list[str] = []
    reject: list[str] = []
    clear: list[str] = []


class FeedbackBatch(Struct, forbid_unknown_fields=True):
    documents: Annotated[list[Feedback], Meta(max_length=MAX_BATCH)]


class Receipt(Struct):
    """The document's tags now, and the feedback that would undo this one."""

    id: int
    tags: list[str]
    undo: Feedback


class Receipts(Struct):
    results: list[Receipt]


class Health(Struct):
    ok: bool
    model: int | None  # the published version


class TagCount(Struct):
    tag: str
    documents: int


class TagList(Struct):
    """Commonest first."""

    tags: list[TagCount]


class QueueRequest(Struct, forbid_unknown_fields=True):
    kind: Literal["untagged", "doubtful", "confident"] = "untagged"
    after: DocumentId | None = None


class HeldTag(Struct):
    """A tag that a document has. `doubtful` when the model does not expect it there."""

    tag: str
    doubtful: bool = False


class QueueItem(Struct):
    id: int
    url: str | None
    name: str
    title: str
    date: str | None
    text: str
    held: list[HeldTag]
    tags: list[Suggestion]


class QueuePage(Struct):
    """Ask again with `after` until it is null: a page may be empty while the search goes on."""

    items: list[QueueItem]
    after: int | None
    searched: int
    total: int
