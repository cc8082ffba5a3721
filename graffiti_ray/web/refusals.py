"""Refusals in the form of RFC 9457, which Annif's clients also read."""

from http import HTTPStatus

import msgspec
from aiohttp import web

from graffiti_ray.errors import GraffitiError, NoModelError, UsageError
from graffiti_ray.operations.feedback import UnknownDocumentError
from graffiti_ray.urls import without_secrets

PROBLEM_TYPE = "application/problem+json"


class Refusal(Exception):
    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.headers = headers or {}


class ProblemDetails(msgspec.Struct):
    """Why a request was refused."""

    type: str
    title: str
    status: int
    detail: str


def overloaded(what: str) -> Refusal:
    return Refusal(503, f"The server has too many {what} in hand: try again.", {"Retry-After": "1"})


def as_refusal(error: Exception, request: web.Request) -> Refusal | None:
    """None for a bug."""
    match error:
        case Refusal():
            return error
        case UnknownDocumentError():
            return Refusal(404, str(error))
        case UsageError():
            return Refusal(400, str(error))
        case NoModelError():
            return Refusal(503, str(error), {"Retry-After": "30"})
        case GraffitiError():
            return Refusal(503, str(error))
        case web.HTTPMethodNotAllowed():
            allowed = ", ".join(sorted(error.allowed_methods))
            return Refusal(405, f"This path takes {allowed}.", {"Allow": allowed})
        case web.HTTPException():
            return Refusal(
                error.status, f"{request.rel_url.raw_path} is not served: see /api/openapi.json."
            )
    return None


def problem_reply(refusal: Refusal) -> web.Response:
    # A sentence may quote a header or path whose bytes were no text.
    detail = without_secrets(str(refusal)).encode(errors="replace").decode()
    problem = ProblemDetails(
        "about:blank", HTTPStatus(refusal.status).phrase, refusal.status, detail
    )
    return web.Response(
        body=msgspec.json.encode(problem),
        status=refusal.status,
        content_type=PROBLEM_TYPE,
        headers=refusal.headers,
    )
