"""Graffiti's own JSON API. Each handler's annotations and docstring describe it in OpenAPI."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import asdict, replace

from graffiti_ray.document import Document
from graffiti_ray.errors import NoModelError, UsageError
from graffiti_ray.operations.feedback import Feedback, checked_tags, give_feedback
from graffiti_ray.operations.status import Summary
from graffiti_ray.store.published import read_published
from graffiti_ray.web import messages as m
from graffiti_ray.web.commands import Command, CommandName
from graffiti_ray.web.endpoints import Operation
from graffiti_ray.web.model import Options
from graffiti_ray.web.replies import Refusal
from graffiti_ray.web.review_queue import QueueSearch
from graffiti_ray.web.service import Service


class Status(Summary):
    """What `graffiti status --json` prints, the size of the untagged queue, and recent commands."""

    untagged: int
    commands: list[Command]


class CommandRequest(Struct, forbid_unknown_fields=True):
    command: CommandName


async def suggest(service: Service, request: m.SuggestRequest) -> m.Result:
    """Suggest tags for a text, a page of HTML or a URL."""
    [result] = await _results(service, [request], request)
    if result.problem and not result.title:
        raise Refusal(422, f"Cannot read that URL ({result.problem}): send its title or text too.")
    return result


async def suggest_batch(service: Service, request: m.BatchRequest) -> m.BatchResult:
    """Suggest tags for many documents. A dead link costs only its own result."""
    if len(request.documents) * (request.k or 1) > m.MAX_SUGGESTIONS:
        raise UsageError(f"An answer holds {m.MAX_SUGGESTIONS:,} tags at most: ask for fewer.")
    return m.BatchResult(await _results(service, request.documents, request))


async def feedback(service: Service, request: m.Feedback) -> m.Receipt:
    """Accept or reject tags for a document. It is on disk before the answer is sent."""
    return (await feedback_batch(service, m.FeedbackBatch([request]))).results[0]


async def feedback_batch(service: Service, request: m.FeedbackBatch) -> m.Receipts:
    """Feedback on many documents: all of it is stored, or none."""
    unnumbered = [entry for entry in request.documents if entry.id is None]
    for entry in unnumbered:
        _require_content(entry)
    described = iter(await service.inputs.read(unnumbered, stored_texts=False))
    entries = [
        Feedback(
            replace(next(described).document, private=e.private) if e.id is None else e.id,
            e.accept,
            e.reject,
            e.clear,
        )
        for e in request.documents
    ]
    receipts = await service.search(lambda: give_feedback(service.store, entries))
    return m.Receipts([m.Receipt(r.id, r.tags, _message(r.undo)) for r in receipts])


def _message(feedback: Feedback) -> m.Feedback:
    message, document = m.Feedback(), feedback.document
    if isinstance(document, Document):
        message = m.Feedback(document.url, document.title, document.text, private=document.private)
    elif isinstance(document, int):
        message.id = document
    message.accept, message.reject = list(feedback.accept), list(feedback.reject)
    message.clear = list(feedback.clear)
    return message


async def health(service: Service) -> m.Health:
    """Whether the server is up. Needs no token."""
    published = read_published(service.store)
    return m.Health(True, published.version if published else None)


async def status(service: Service) -> Status:
    """The store, the model, the workers and the commands that the server ran."""
    survey = await service.search(lambda: service.collection.survey(fresh=False))
    summary = await service.search(service.collection.summary)
    commands = list(service.commands.latest.values())
    return Status(**asdict(summary), untagged=survey.untagged.count(True), commands=commands)


async def tags(service: Service) -> m.TagList:
    """Every tag, with its number of documents."""
    survey = await service.search(lambda: service.collection.survey(fresh=True))
    ranked = sorted(survey.tags.values(), key=lambda counted: (-counted[1], counted[0]))
    return m.TagList([m.TagCount(*counted) for counted in ranked])


async def queue(service: Service, request: m.QueueRequest) -> m.QueuePage:
    """A page of documents to review, newest first.

    `untagged` ones, `doubtful` ones that are probably mis-tagged, or the untagged ones
    that have `confident` suggestions.
    """
    tagger = None
    with suppress(NoModelError):
        tagger = await service.model.tagger()

    def search() -> m.QueuePage:
        survey = service.collection.survey(fresh=request.after is None)
        with service.store.documents.reading() as view:
            return QueueSearch(view, service.collection.book(view), survey, tagger).page(request)

    return await service.search(search)


async def command(service: Service, request: CommandRequest) -> Command:
    """Begin `graffiti start`, `stop` or `train`. The status tells how it ends."""
    service.commands.launch(request.command)
    return service.commands.latest[request.command]


async def _results(
    service: Service, questions: Sequence[m.Question], asked: m.SuggestRequest | m.BatchRequest
) -> list[m.Result]:
    for question in questions:
        _require_content(question)
    given = [checked_tags(each.given, service.store.settings.sources) for each in questions]
    notice = (await service.model.tagger()).notice
    inputs = await service.inputs.read(questions)
    documents: list[Document] = [
        replace(input.document, tags=tags) for input, tags in zip(inputs, given, strict=True)
    ]
    options = Options(asked.k, asked.model, asked.known_only, asked.explain)
    answers = await service.suggest(documents, options)
    return [
        m.Result(each.url, each.title, tags, each.text if asked.explain else None, problem, notice)
        for (each, problem), tags in zip(inputs, answers, strict=True)
    ]


def _require_content(content: m.Content) -> None:
    if not any(
        part.strip() for part in (content.url or "", content.title, content.text, content.html)
    ):
        raise UsageError("Describe the document with `text`, `html`, `url` or `title`.")


OPERATIONS = [
    Operation("POST", "/api/suggest", suggest),
    Operation("POST", "/api/suggest-batch", suggest_batch),
    Operation("POST", "/api/feedback", feedback),
    Operation("POST", "/api/feedback-batch", feedback_batch),
    Operation("GET", "/api/health", health, public=True),
    Operation("GET", "/api/status", status),
    Operation("GET", "/api/tags", tags),
    Operation("GET", "/api/queue", queue),
    Operation("POST", "/api/command", command),
]
