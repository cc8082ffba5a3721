"""JSON in and out, and refusals in the form of RFC 9457, which Annif's clients also read."""

from codecs import BOM_UTF8
from collections.abc import Container
from http import HTTPStatus
from typing import Any, BinaryIO
from urllib.parse import quote

import msgspec
from aiohttp import web

from graffiti_ray.errors import GraffitiError, NoModelError, UsageError
from graffiti_ray.operations.feedback import UnknownDocumentError
from graffiti_ray.urls import without_secrets

PROBLEM_TYPE = "application/problem+json"
FILE_TYPE = "application/octet-stream"
BODY = web.RequestKey("body", bytes)  # put there by the gate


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


def json_reply(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")


def file_reply(file: BinaryIO, name: str) -> web.Response:
    """A download, after which the file is closed."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return web.Response(body=file, content_type=FILE_TYPE, headers=headers)


def read_body(request: web.Request, content_type: str) -> bytes:
    if request.content_type != content_type:
        raise Refusal(415, f"Send this request with Content-Type: {content_type}.")
    return request[BODY]


def read_json(request: web.Request, kind: Any) -> Any:
    body = read_body(request, "application/json").removeprefix(BOM_UTF8)
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(f"Correct the request's JSON: {error}.") from error


def read_fields(fields: dict[str, str], kind: Any, numbers: Container[str] = ()) -> Any:
    """The fields of a query string or a form. Those in `numbers` may be spelt `.5` or `+3`."""
    fields = {
        name: _as_json_number(value) if name in numbers else value for name, value in fields.items()
    }
    try:
        return msgspec.convert(fields, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UsageError(f"Correct the request's parameters: {error}.") from error


def _as_json_number(text: str) -> str:
    try:
        return str(float(text))
    except ValueError:
        return text
