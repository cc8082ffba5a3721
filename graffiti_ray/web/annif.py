"""Annif's REST API v1, so that its clients work by changing their base URL."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated, Any
from urllib.parse import parse_qsl

from aiohttp import web
from msgspec import Meta, Struct

from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.models.suggestion import Suggestion
from graffiti_ray.operations.suggesting import SuggestOptions
from graffiti_ray.operations.tag_uris import accept_subjects, uri_of
from graffiti_ray.store.published import read_published
from graffiti_ray.web.bodies import json_reply, read_body, read_fields, read_json
from graffiti_ray.web.gate import SMALL_BODY
from graffiti_ray.web.messages import MAX_K
from graffiti_ray.web.refusals import Refusal
from graffiti_ray.web.service import SERVICE, Service

MAX_DOCUMENTS = 32  # Annif's own limit for a batch
MAX_FORM_FIELDS = 100
NUMBERS = ("limit", "threshold")
routes = web.RouteTableDef()


class Limits(Struct, kw_only=True):
    limit: Annotated[int, Meta(ge=0)] = 10
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0
    language: str | None = None


class SuggestForm(Limits, kw_only=True):
    text: str
    metadata_title: str = ""
    metadata_url: str | None = None


class Metadata(Struct, frozen=True):
    title: str = ""
    url: str | None = None


class BatchDocument(Struct):
    text: str
    document_id: str | None = None
    metadata: Metadata = Metadata()


class Batch(Struct):
    documents: Annotated[list[BatchDocument], Meta(max_length=MAX_DOCUMENTS)]


class Subject(Struct):
    uri: Annotated[str, Meta(min_length=1)]
    label: str | None = None


class LabelledDocument(Struct):
    text: str = ""
    subjects: list[Subject] = []
    metadata: Metadata = Metadata()


@routes.get("/v1")
@routes.get("/v1/")
async def show_info(request: web.Request) -> web.Response:
    from importlib.metadata import version

    return json_reply({"title": "Annif REST API", "version": version("graffiti-ray")})


@routes.get("/v1/projects")
async def list_projects(request: web.Request) -> web.Response:
    return json_reply({"projects": [_project(request.app[SERVICE])]})


@routes.get("/v1/vocabs")
async def list_vocabs(request: web.Request) -> web.Response:
    return json_reply({"vocabs": [_project(request.app[SERVICE])["vocab"]]})


@routes.get("/v1/projects/{project}")
async def show_project(request: web.Request) -> web.Response:
    return json_reply(_project(_service_of_project(request)))


@routes.post("/v1/projects/{project}/suggest")
async def suggest(request: web.Request) -> web.Response:
    service = _service_of_project(request)
    body = read_body(request, "application/x-www-form-urlencoded")
    form = _form(body) if len(body) < SMALL_BODY else await asyncio.to_thread(_form, body)
    document = Document(form.metadata_url, form.metadata_title, page=form.text)
    [results] = await _results(service, [document], form)
    return json_reply({"results": results})


@routes.post("/v1/projects/{project}/suggest-batch")
async def suggest_batch(request: web.Request) -> web.Response:
    service = _service_of_project(request)
    limits = read_fields(request.query, Limits, NUMBERS)
    batch = read_json(request, Batch).documents
    answers = await _results(service, [_document(each) for each in batch], limits)
    return json_reply(
        [
            {"results": results, "document_id": each.document_id}
            for each, results in zip(batch, answers, strict=True)
        ]
    )


@routes.post("/v1/projects/{project}/learn")
async def learn(request: web.Request) -> web.Response:
    service = _service_of_project(request)
    labelled = [
        (_document(each), [(subject.uri, subject.label or "") for subject in each.subjects])
        for each in read_json(request, list[LabelledDocument])
        if each.text.strip() and each.subjects
    ]
    counts = await service.read(service.index.tags)
    spellings = {folded: tag for folded, (tag, _) in counts.items()}
    await service.write(lambda: accept_subjects(service.store, labelled, spellings))
    return web.Response(status=204)


def _service_of_project(request: web.Request) -> Service:
    service, project = request.app[SERVICE], request.match_info["project"]
    if project != service.settings.project_id:
        raise Refusal(404, f"Project '{project}' not found")
    return service


def _form(body: bytes) -> SuggestForm:
    try:
        fields = parse_qsl(body.decode(), True, errors="strict", max_num_fields=MAX_FORM_FIELDS)
    except ValueError as error:
        raise UsageError(f"Send a form in UTF-8, with {MAX_FORM_FIELDS} fields at most.") from error
    return read_fields(dict(fields), SuggestForm, NUMBERS)


def _document(entry: BatchDocument | LabelledDocument) -> Document:
    return Document(entry.metadata.url, entry.metadata.title, page=entry.text)


def _project(service: Service) -> dict[str, Any]:
    published, settings = read_published(service.store), service.settings
    return {
        "project_id": settings.project_id,
        "name": "Graffiti",
        "language": settings.language,
        "backend": {"backend_id": "graffiti"},
        "is_trained": published is not None,
        "modification_time": datetime.fromtimestamp(published.time, UTC) if published else None,
        "vocab_language": settings.language,
        "vocab": {
            "vocab_id": settings.project_id,
            "languages": [settings.language],
            "size": published.tags if published else 0,
            "loaded": published is not None,
        },
    }


async def _results(
    service: Service, documents: list[Document], limits: Limits
) -> list[list[dict[str, Any]]]:
    if limits.language not in (None, "", service.settings.language):
        raise UsageError(
            f"The tags are in the language '{service.settings.language}' (the setting language)."
        )
    answers = await service.suggest(documents, SuggestOptions(k=min(max(limits.limit, 1), MAX_K)))
    with service.store.documents.reading() as view:
        notations = service.index.book(view).notations

        def result(hit: Suggestion) -> dict[str, Any]:
            uri = uri_of(view, hit)
            return {
                "uri": uri,
                "label": hit.tag,
                "notation": notations.get(uri),
                "score": hit.score,
            }

        return [
            [result(hit) for hit in hits[: limits.limit] if hit.score >= limits.threshold]
            for hits in answers
        ]
