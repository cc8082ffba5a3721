"""Reading a request's body or fields, and writing a reply's body."""

from codecs import BOM_UTF8
from collections.abc import Container, Mapping
from typing import Any, BinaryIO
from urllib.parse import quote

import msgspec
from aiohttp import web

from graffiti_ray.errors import UsageError
from graffiti_ray.web.refusals import Refusal

FILE_TYPE = "application/octet-stream"
BODY = web.RequestKey("body", bytes)  # put there by the gate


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


def read_fields(fields: Mapping[str, str], kind: Any, numbers: Container[str] = ()) -> Any:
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
