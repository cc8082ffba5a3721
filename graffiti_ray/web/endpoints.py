"""One table gives the routes and their OpenAPI description, so the two cannot drift apart."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, get_type_hints

from aiohttp import web
from msgspec import json

from graffiti_ray.web.replies import (
    PROBLEM_TYPE,
    ProblemDetails,
    json_reply,
    read_fields,
    read_json,
)
from graffiti_ray.web.service import SERVICE

API_VERSION = "1"


class Operation:
    def __init__(
        self, method: str, path: str, handler: Callable[..., Awaitable[Any]], public: bool = False
    ) -> None:
        """`handler` takes the service and perhaps a `request`: the JSON body or query string."""
        self.method, self.path, self.handler, self.public = method, path, handler, public
        hints = get_type_hints(handler)
        self.takes, self.gives = hints.get("request"), hints["return"]

    async def handle(self, request: web.Request) -> web.Response:
        arguments = []
        if self.method == "POST":
            arguments.append(read_json(request, self.takes))
        elif self.takes:
            arguments.append(read_fields(dict(request.query), self.takes))
        return json_reply(await self.handler(request.app[SERVICE], *arguments))


def describe(operations: Sequence[Operation]) -> dict[str, Any]:
    kinds = [ProblemDetails, *(kind for op in operations for kind in (op.takes, op.gives) if kind)]
    references, schemas = json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(kinds, references, strict=True))

    def content(kind: type, media_type: str = "application/json") -> dict[str, Any]:
        return {"content": {media_type: {"schema": schema_of[kind]}}}

    paths = {}
    for operation in operations:
        summary, _, details = (inspect.getdoc(operation.handler) or "").partition("\n\n")
        entry: dict[str, Any] = {
            "operationId": operation.handler.__name__,
            "summary": summary,
            "description": details or summary,
            "responses": {
                "200": {"description": "Done.", **content(operation.gives)},
                "default": {"description": "Refused.", **content(ProblemDetails, PROBLEM_TYPE)},
            },
        }
        if operation.takes and operation.method == "POST":
            entry["requestBody"] = {"required": True, **content(operation.takes)}
        elif operation.takes:
            fields = schemas[operation.takes.__name__]["properties"]
            entry["parameters"] = [
                {"name": name, "in": "query", "schema": schema} for name, schema in fields.items()
            ]
        paths[operation.path] = {operation.method.lower(): entry}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Graffiti", "version": API_VERSION},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
