"""Graffiti's own JSON API. Each handler's annotations and docstring describe it in OpenAPI."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.operations.feedback import Feedback, checked_tags, give_feedback
from graffiti_ray.operations.status import Summary
from graffiti_ray.operations.suggesting import SuggestOptions
from graffiti_ray.store.published import read_published
from graffiti_ray.urls import has_secret, redacted
from graffiti_ray.web import messages as m
from graffiti_ray.web.commands import Command, CommandName
from graffiti_ray.web.contents import require_content, require_readable
from graffiti_ray.web.endpoints import Endpoint
from graffiti_ray.web.service import Service


class Status(Summary):
    """What `graffiti status --json` prints, the size of the untagged queue, and recent commands."""

    untagged: int
    commands: list[Command]


class CommandRequest(Struct, forbid_unknown_fields=True):
    command: CommandName


async def suggest(service: Service, request: m.SuggestRequest) -> m.SuggestResult:
    """Suggest tags for a text, a page of HTML or a URL."""
    return (await _results(service, [request], request))[0]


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
        require_content(entry)
    read = iter(await service.contents.read(unnumbered, stored_texts=False))
    entries = [
        Feedback(next(read).document if e.id is None else e.id, e.accept, e.reject, e.clear)
        for e in request.documents
    ]
    receipts = await service.write(lambda: give_feedback(service.store, entries))
    return m.Receipts(
        [m.Receipt(r.id, r.tags, r.labels, r.stored, _feedback_message(r.undo)) for r in receipts]
    )


async def health(service: Service) -> m.Health:
    """Whether the server is up. Needs no token."""
    published = read_published(service.store)
    return m.Health(True, published.version if published else None)


async def status(service: Service) -> Status:
    """The store, the model, the workers and the commands that the server ran."""
    counts = await service.read(service.index.counts)
    summary = await service.go_through(service.summary.get)
    commands = list(service.commands.latest.values())
    return Status(**asdict(summary), untagged=counts.states["untagged"], commands=commands)


async def command(service: Service, request: CommandRequest) -> Command:
    """Begin `graffiti start`, `stop` or `train`. The status tells how it ends."""
    service.commands.launch(request.command)
    return service.commands.latest[request.command]


async def _results(
    service: Service, to_tag: Sequence[m.DocumentToTag], asked: m.SuggestRequest | m.BatchRequest
) -> list[m.SuggestResult]:
    for each in to_tag:
        require_content(each)
    given = [checked_tags(each.given, service.store.settings.sources) for each in to_tag]
    notice = (await service.model.tagger()).notice
    read = await service.contents.read(to_tag)
    if isinstance(asked, m.SuggestRequest):
        require_readable(read[0])
    documents = [replace(each.document, tags=tags) for each, tags in zip(read, given, strict=True)]
    options = SuggestOptions(asked.k, asked.model, asked.known_only, asked.explain)
    public = {place for place, each in enumerate(to_tag) if each.private is False}
    answers = await service.suggest(documents, options, public)
    return [
        m.SuggestResult(
            url=document.url and redacted(document.url),
            title=document.title,
            tags=tags,
            text=document.text if asked.explain else None,
            problem=problem,
            notice=notice,
        )
        for (document, problem), tags in zip(read, answers, strict=True)
    ]


def _feedback_message(feedback: Feedback) -> m.Feedback:
    named = feedback.document
    message = m.Feedback(
        accept=list(feedback.accept), reject=list(feedback.reject), clear=list(feedback.clear)
    )
    if isinstance(named, Document):
        url = None if has_secret(named.url) else named.url
        return replace(message, url=url, title=named.title, text=named.text, private=named.private)
    return replace(message, id=named)


ENDPOINTS = [
    Endpoint("POST", "/api/suggest", suggest),
    Endpoint("POST", "/api/suggest-batch", suggest_batch),
    Endpoint("POST", "/api/feedback", feedback),
    Endpoint("POST", "/api/feedback-batch", feedback_batch),
    Endpoint("GET", "/api/health", health, public=True),
    Endpoint("GET", "/api/status", status),
    Endpoint("POST", "/api/command", command),
]
